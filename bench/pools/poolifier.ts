import { fileURLToPath } from 'node:url';
import { FixedThreadPool } from 'poolifier';
import { WORKERS } from '../settings.js';
import type { Start } from './pool.js';

// Poolifier already sends every task at once; its task queue and other choice strategies measured no faster.
export const start: Start = (load) => {
  const file = fileURLToPath(new URL('poolifier-worker.js', import.meta.url));
  const pool = new FixedThreadPool(WORKERS, file, load && { enableEvents: false });
  return {
    caller: (name) => (argument) => pool.execute(argument, name) as Promise<never>,
    bounce: (buffer) => pool.execute(buffer, 'bounce', undefined, [buffer]) as Promise<ArrayBuffer>,
  };
};
