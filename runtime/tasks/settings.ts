import type { Priority, TaskId } from '../../scheduler/task-table.js';
import { MAX_TIMEOUT_MS } from '../cancel/cell.js';
import { type Source, sourceOf } from '../cancel/source.js';
import { checkSignal, NO_SOURCES } from '../cancel/wait.js';
import { Refusal } from '../codec/refusal.js';
import type { Runtime } from '../runtime.js';
import type { Strand } from '../strand.js';
import { type Checks, checkNumber, checkOneOf, checkOptions, wrongType } from '../validate.js';
import type { Wrapper } from './wrapper.js';

export interface TaskOptions {
  /** Where a bare `spawn` runs the task. */
  readonly runtime?: Runtime | undefined;
  /**
   * Cancels the task, and its nested spawns and waits. The promise rejects at once with the signal's reason. `null`
   * shields the task from the cancellation of the task or scope that spawns it.
   */
  readonly signal?: AbortSignal | null | undefined;
  /** Cancels the task with a `TimeoutError` this many milliseconds after it starts. */
  readonly timeout?: number | undefined;
  /** Low is delayed, never starved. */
  readonly priority?: Priority | undefined;
  /** Tasks with equal keys run on one worker. They are never stolen, and have no priority. */
  readonly key?: string | number | undefined;
  /** Tasks of one strand run one at a time, in the order that they were spawned. */
  readonly strand?: Strand | undefined;
}

/**
 * Hears of a task's failure without the cost of a second promise for each task that succeeds.
 *
 * @internal
 */
export interface Supervisor {
  /** Counted up by each spawn that will report to `fail`. One that is refused outright will not. */
  accepted: number;
  readonly fail: (error: unknown) => void;
}

/**
 * A task's options, merged, and those that only Pilfer sets.
 *
 * @internal
 */
export interface Settings extends Omit<TaskOptions, 'signal'> {
  readonly sources: readonly Source[];
  readonly isShielded: boolean;
  readonly wrappers: readonly Wrapper[];
  readonly supervisor: Supervisor | undefined;
  readonly worker: number | undefined;
  /** It does not count towards `maxPending`. */
  readonly isUnlimited: boolean;
  /** Called when the task is accepted. The function that it returns is called when the task has stopped. */
  readonly track: (() => () => void) | undefined;
  /** Takes the place of queueing the task: it must see to it that some worker releases it. */
  readonly arm: ((task: TaskId) => void) | undefined;
}

/** @internal */
export const NO_SETTINGS: Settings = {
  runtime: undefined,
  timeout: undefined,
  priority: undefined,
  key: undefined,
  strand: undefined,
  sources: NO_SOURCES,
  isShielded: false,
  wrappers: [],
  supervisor: undefined,
  worker: undefined,
  isUnlimited: false,
  track: undefined,
  arm: undefined,
};

/**
 * Their classes add each instance. Both are built on tasks, so importing them here would make a cycle.
 *
 * @internal
 */
export const runtimes = new WeakSet<object>();
/** @internal */
export const strands = new WeakSet<object>();

const CHECKS: Checks<TaskOptions> = {
  runtime(name, value) {
    if (!runtimes.has(value as object)) throw wrongType(name, 'a Runtime', value);
  },
  signal: checkSignal,
  timeout: (name, value) => value === Infinity || checkNumber(name, value, 0, MAX_TIMEOUT_MS, false),
  priority: (name, value) => checkOneOf(name, value, ['high', 'normal', 'low']),
  key(name, value) {
    if (typeof value !== 'string' && typeof value !== 'number') throw wrongType(name, 'a string or a number', value);
  },
  strand(name, value) {
    if (!strands.has(value as object)) throw wrongType(name, 'a Strand', value);
  },
};

/** @internal */
export function merge(settings: Settings, options: TaskOptions): Settings {
  checkOptions('options', options, CHECKS);
  const { signal, timeout = settings.timeout } = options;
  return {
    runtime: options.runtime ?? settings.runtime,
    timeout: timeout === Infinity ? undefined : timeout,
    priority: options.priority ?? settings.priority,
    key: options.key ?? settings.key,
    strand: options.strand ?? settings.strand,
    sources: signal ? [...settings.sources, sourceOf(signal)] : settings.sources,
    isShielded: settings.isShielded || signal === null,
    wrappers: settings.wrappers,
    supervisor: settings.supervisor,
    worker: settings.worker,
    isUnlimited: settings.isUnlimited,
    track: settings.track,
    arm: settings.arm,
  };
}

/**
 * The settings that travel when a task is itself a value. Its runtime does not, since a worker has only one.
 *
 * @internal
 */
export function portable(settings: Settings): Partial<Settings> | undefined {
  if (settings === NO_SETTINGS) return undefined;
  if (settings.sources.length > 0)
    throw new Refusal("a task's signal belongs to this thread; cancel its spawner instead");
  const { timeout, priority, key, strand, isShielded, wrappers } = settings;
  // A task that was only given a runtime arrives plain, which spares its spawns the slow path.
  const isSet = (timeout ?? priority ?? key ?? strand) !== undefined || isShielded || wrappers.length > 0;
  return isSet ? { timeout, priority, key, strand, isShielded, wrappers } : undefined;
}
