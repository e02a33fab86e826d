import { Runtime, task, tasksFrom, transfer } from 'pilfer';
import { RUNTIME } from '../settings.js';
import { type Caller, JOBS_URL, type Jobs, type Start } from './pool.js';

export const bounce = task(import.meta, (buffer: ArrayBuffer) => transfer(buffer));

export const start: Start = () => {
  const runtime = new Runtime(RUNTIME);
  const tasks = tasksFrom<Record<keyof Jobs, (argument: unknown) => unknown>>(JOBS_URL);
  return {
    caller(name) {
      const job = tasks[name as keyof Jobs];
      return ((argument) => runtime.spawn(job, argument)) as Caller<typeof name>;
    },
    bounce: (buffer) => runtime.spawn(bounce, transfer(buffer)),
  };
};
