import { fileURLToPath } from 'node:url';
import workerpool from 'workerpool';
import { WORKERS } from '../settings.js';
import type { Start } from './pool.js';

// Workerpool always gives a worker one task at a time. All that can be tuned is whether workers start early.
export const start: Start = (load) => {
  const file = fileURLToPath(new URL('workerpool-worker.js', import.meta.url));
  const pool = workerpool.pool(file, { maxWorkers: WORKERS, ...(load && { minWorkers: WORKERS }) });
  return {
    caller: (name) => (argument) => pool.exec(name, [argument]) as PromiseLike<never>,
    bounce: (buffer) => pool.exec('bounce', [buffer], { transfer: [buffer] }) as PromiseLike<ArrayBuffer>,
  };
};
