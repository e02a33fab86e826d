// What a sample is run with. It comes in the environment, so that any process which the sample starts inherits it.
import type { RuntimeOptions } from 'pilfer';

export const DEFAULT_WORKERS = 2;
export const DEFAULT_POLICY = 'default';

export function environmentFor(workers: number, policy = DEFAULT_POLICY): NodeJS.ProcessEnv {
  return { ...process.env, BENCH_WORKERS: `${workers}`, BENCH_POLICY: policy };
}

export function runtimeOptions(workers: number, policy: string): RuntimeOptions {
  return { workers, ...(policy !== DEFAULT_POLICY && { policy }) } as RuntimeOptions;
}

/** Every runtime, pool and native program gets this many threads. */
export const WORKERS = Number(process.env.BENCH_WORKERS ?? DEFAULT_WORKERS);

/** The options of every Pilfer runtime that is measured. */
export const RUNTIME = runtimeOptions(WORKERS, process.env.BENCH_POLICY ?? DEFAULT_POLICY);
