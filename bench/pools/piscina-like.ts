import { WORKERS } from '../settings.js';
import { JOBS_URL, type Pool } from './pool.js';

interface PiscinaLike {
  run(argument: unknown, options: { name: string; filename?: string }): Promise<unknown>;
}

export const REQUIRED = { filename: JOBS_URL, minThreads: WORKERS, maxThreads: WORKERS };

/** Tinypool is a fork of Piscina, and is called in the same way. The module at `filename` exports `bounce`. */
export function adapt(pool: PiscinaLike, filename: string, move: (buffer: ArrayBuffer) => unknown): Pool {
  return {
    caller(name) {
      const options = { name };
      return (argument) => pool.run(argument, options) as Promise<never>;
    },
    bounce: (buffer) => pool.run(move(buffer), { name: 'bounce', filename }) as Promise<ArrayBuffer>,
  };
}
