import { type TaskFunctions, ThreadWorker } from 'poolifier';
import * as jobs from '../jobs.js';

// Poolifier has no transfer list for results, so the buffer is copied on its way back.
new ThreadWorker({ ...jobs, bounce: (buffer: ArrayBuffer) => buffer } as TaskFunctions);
