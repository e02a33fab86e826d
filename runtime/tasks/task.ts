import { checkFunction } from '../validate.js';
import { declare, declareInternal } from './definition.js';
import { type OwnModule, Place } from './place.js';
import type { TaskOptions } from './settings.js';
import { TaskHandle } from './task-handle.js';

/** `this` in a task written as a `function`. */
export interface TaskContext {
  /** From 0 up to the number of workers, as in `metrics().workers`. */
  readonly workerId: number;
  /** Aborts when the task is cancelled. Pass it to `fetch`, timers and the like. */
  readonly signal: AbortSignal;
  /** Unlike `signal`, these two need no turn of the event loop, so they work inside a synchronous loop. */
  readonly cancelled: boolean;
  throwIfCancelled(): void;
}

/** A function that `spawn` can run on any worker. Make one with `task` or `tasksFrom`. */
export interface Task<in Args extends unknown[] = never, out Returned = unknown> {
  /** The plain function, for tests and serial cutoffs. */
  readonly fn: (...args: Args) => Returned;

  /**
   * The same task with its leading arguments fixed. They are snapshotted now and sent once to each worker, whose calls
   * then share that copy.
   *
   * @example
   * const check = spellCheck.bind(dictionary);
   * await Promise.all(pages.map((page) => spawn(check, page)));
   */
  bind<Bound extends unknown[], Rest extends unknown[]>(
    this: Task<[...Bound, ...Rest], Returned>,
    ...args: Bound
  ): Task<Rest, Returned>;

  /**
   * The same task with options attached. Chained calls merge, and their signals combine.
   *
   * @example
   * await spawn(resize.with({ signal, timeout: 500 }), pixels);
   */
  with(options: TaskOptions): Task<Args, Returned>;
}

/**
 * Declares a task. Call it at a module's top level: each worker imports the module and finds the function there.
 * CommonJS passes `__filename` in place of `import.meta`.
 *
 * @example
 * export const square = task(import.meta, (n: number) => n * n);
 */
export function task<Args extends unknown[], Returned>(
  module: OwnModule,
  fn: (this: TaskContext, ...args: Args) => Returned,
): Task<Args, Returned> {
  const place = new Place(task, 'The first argument of task', module);
  checkFunction('The second argument of task', fn);
  return new TaskHandle(declare(place, fn)) as unknown as Task<Args, Returned>;
}

/**
 * Declares a task of Pilfer's own, which every thread has without importing anything.
 *
 * @internal
 */
export function internalTask<Args extends unknown[], Returned>(
  name: string,
  fn: (this: TaskContext, ...args: Args) => Returned,
): Task<Args, Returned> & TaskHandle {
  return new TaskHandle(declareInternal(name, fn)) as Task<Args, Returned> & TaskHandle;
}
