import type * as jobs from '../jobs.js';

export type Jobs = typeof jobs;

export type Caller<Name extends keyof Jobs> = (
  argument: Parameters<Jobs[Name]>[0],
) => PromiseLike<Awaited<ReturnType<Jobs[Name]>>>;

export interface Pool {
  caller<Name extends keyof Jobs>(name: Name): Caller<Name>;
  /** Sends the buffer to a worker and back, without copying wherever the pool can. */
  bounce(buffer: ArrayBuffer): PromiseLike<ArrayBuffer>;
}

/** No one setting is best for everything, so a tuned pool is told what kind of load to expect. */
export type Load = 'short' | 'large' | 'single' | 'long' | 'io';

/** Starts a pool tuned for `load`, or with its defaults without one. */
export type Start = (load?: Load) => Pool;

export const JOBS_URL = new URL('../jobs.js', import.meta.url).href;
