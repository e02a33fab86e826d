import { spawn, task } from 'pilfer';
import { compute } from '../jobs.js';
import { type AppName, apps } from './apps.js';

export const heavy = task(import.meta, compute);

export const app = task(import.meta, (name: AppName) => apps[name]((steps) => spawn(heavy, steps)));
