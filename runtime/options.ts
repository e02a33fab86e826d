import { type ResourceLimits, SHARE_ENV } from 'node:worker_threads';
import { MAX_WORKERS } from './arena.js';
import { unsendable } from './codec/refusal.js';

import { usableCpus } from './cpus.js';
import { type PolicyOption, policySource } from './policy/option.js';
import { MAX_TIMER_MS } from './timeout.js';
import { type Checks, checkLimit, checkNumber, checkOneOf, checkOptions, wrongType } from './validate.js';

const POLLERS = ['epoll', 'kqueue', 'iocp', 'poll', 'select'] as const;

export interface RuntimeOptions {
  /** Compute threads, from 1 to 256. Default: the CPUs this process may use, a container's quota included. */
  readonly workers?: number | undefined;
  /** The most unsettled tasks spawned from outside. A spawn past it rejects; see `capacity`. Default: no limit. */
  readonly maxPending?: number | undefined;
  /** The order of work: a preset's name, settings, or the URL of a module that exports a `Policy`. */
  readonly policy?: PolicyOption | undefined;
  /** The network poller's back end, one of `backends()` in `pilfer/poller`. Default: the platform's best. */
  readonly poller?: (typeof POLLERS)[number] | undefined;
  /** A file to write a Chrome trace to, for Perfetto. It is created, or emptied, when the runtime starts. */
  readonly trace?: string | undefined;
  /** Milliseconds for which a task may keep its worker before `pilfer:worker:stall` reports it. Default: 100. */
  readonly stallThreshold?: number | undefined;
  /** The pool behind `spawnBlocking`. */
  readonly blocking?: BlockingOptions | undefined;
  /** Copied to every thread that runs tasks, as the `workerData` of `node:worker_threads`, Piscina and tinypool. */
  readonly workerData?: unknown;
  /** These three are passed to each `Worker`. By default a worker inherits Node's flags and a copy of `process.env`. */
  readonly resourceLimits?: ResourceLimits | undefined;
  readonly execArgv?: readonly string[] | undefined;
  readonly env?: NodeJS.Dict<string> | typeof SHARE_ENV | undefined;
}

export interface BlockingOptions {
  /** How many blocking tasks run at once, at each depth of nesting; the rest queue. Default: 64. */
  readonly maxThreads?: number | undefined;
  /** Milliseconds after which an idle thread retires. Default: 10,000. */
  readonly idleTimeout?: number | undefined;
}

export interface CloseOptions {
  /** Milliseconds after which unfinished tasks are given up. Default: wait for as long as they take. */
  readonly timeout?: number | undefined;
}

const megabytes = (name: string, value: unknown) => checkNumber(name, value, 0, Number.MAX_SAFE_INTEGER, false);

const RESOURCE_LIMITS: Checks<ResourceLimits> = {
  maxOldGenerationSizeMb: megabytes,
  maxYoungGenerationSizeMb: megabytes,
  codeRangeSizeMb: megabytes,
  stackSizeMb: megabytes,
};

const BLOCKING: Checks<BlockingOptions> = {
  maxThreads: (name, value) => checkNumber(name, value, 1, Number.MAX_SAFE_INTEGER, true),
  idleTimeout: (name, value) => value === Infinity || checkNumber(name, value, 0, MAX_TIMER_MS, false),
};

const RUNTIME: Checks<RuntimeOptions> = {
  workers: (name, value) => checkNumber(name, value, 1, MAX_WORKERS, true),
  maxPending: checkLimit,
  policy: (name, value) => policySource(value, name),
  poller: (name, value) => checkOneOf(name, value, POLLERS),
  trace(name, value) {
    if (typeof value !== 'string' || value === '') throw wrongType(name, 'the path of a file', value);
  },
  stallThreshold: (name, value) => checkNumber(name, value, 1, MAX_TIMER_MS, true),
  blocking: (name, value) => checkOptions(name, value, BLOCKING),
  resourceLimits: (name, value) => checkOptions(name, value, RESOURCE_LIMITS),
  workerData(name, value) {
    try {
      structuredClone(value);
    } catch (error) {
      throw unsendable(error, name);
    }
  },
  execArgv(name, value) {
    if (!Array.isArray(value) || !value.every((flag) => typeof flag === 'string')) {
      throw wrongType(name, 'an array of strings', value);
    }
  },
  env(name, value) {
    if (value !== SHARE_ENV && (typeof value !== 'object' || value === null || Array.isArray(value))) {
      throw wrongType(name, 'an object or SHARE_ENV', value);
    }
  },
};

const CLOSE: Checks<CloseOptions> = {
  timeout: (name, value) => checkNumber(name, value, 0, Infinity, false),
};

export function checkRuntimeOptions(options: RuntimeOptions): void {
  checkOptions('options', options, RUNTIME);
}

export function workerCount(options: RuntimeOptions): number {
  return options.workers ?? Math.min(usableCpus(), MAX_WORKERS);
}

/** `Infinity` for none, or for one longer than a timer can hold. */
export function closeTimeout(options: CloseOptions): number {
  checkOptions('options', options, CLOSE);
  return options.timeout === undefined || options.timeout > MAX_TIMER_MS ? Infinity : options.timeout;
}
