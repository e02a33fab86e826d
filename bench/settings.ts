// What a sample is run with. It comes in the environment, so that any process which the sample starts inherits it.
import { resolve } from 'node:path';
import type { RuntimeOptions } from 'pilfer';

export const DEFAULT_WORKERS = 2;
export const DEFAULT_POLICY = 'default';

export function environmentFor(workers: number, policy = DEFAULT_POLICY): NodeJS.ProcessEnv {
  return { ...process.env, BENCH_WORKERS: `${workers}`, BENCH_POLICY: policy };
}

/** A preset's name, a module's path, or settings such as `steal=half+lifoSlot=3`. The runtime checks it. */
function parsePolicy(text: string): RuntimeOptions['policy'] {
  if (/\.[cm]?[jt]s$/.test(text)) return resolve(text);
  if (!text.includes('=')) return text;
  const settings = text.split('+').map((setting) => setting.split('='));
  const parse = (value: string) => (/^([\d.]+|true|false)$/.test(value) ? JSON.parse(value) : value);
  return Object.fromEntries(settings.map(([name, value]) => [name, parse(value)]));
}

export function runtimeOptions(workers: number, policy: string): RuntimeOptions {
  return { workers, policy: parsePolicy(policy) };
}

/** Every runtime, pool and native program gets this many threads. */
export const WORKERS = Number(process.env.BENCH_WORKERS ?? DEFAULT_WORKERS);

/** The options of every Pilfer runtime that is measured. */
export const RUNTIME = runtimeOptions(WORKERS, process.env.BENCH_POLICY ?? DEFAULT_POLICY);
