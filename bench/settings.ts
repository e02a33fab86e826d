// What a sample is run with. It comes in the environment, so that any process which the sample starts inherits it.
import type { RuntimeOptions } from 'pilfer';

export const DEFAULT_WORKERS = 2;
export const DEFAULT_POLICY = 'default';

/** Every runtime, pool and native program gets this many threads. */
export const WORKERS = Number(process.env.BENCH_WORKERS ?? DEFAULT_WORKERS);

const POLICY = process.env.BENCH_POLICY ?? DEFAULT_POLICY;

/** The options of every Pilfer runtime that is measured. */
export const RUNTIME = { workers: WORKERS, ...(POLICY !== DEFAULT_POLICY && { policy: POLICY }) } as RuntimeOptions;
