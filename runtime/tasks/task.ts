import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { wrongType } from '../validate.js';
import { callSites } from './call-sites.js';
import { declare, INTERNAL } from './definition.js';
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

/** @internal */
export function moduleUrl(module: unknown): string | undefined {
  if (module instanceof URL) return module.href;
  if (typeof module !== 'string') return undefined;
  if (isAbsolute(module)) return pathToFileURL(module).href;
  return URL.canParse(module) ? new URL(module).href : undefined;
}

/**
 * The URL of the module that passed its `import.meta` or `__filename` as the argument called `name`.
 *
 * @internal
 */
export function ownModuleUrl(name: string, module: { readonly url: string } | string): string {
  const url = moduleUrl(typeof module === 'string' ? module : module?.url);
  if (url === undefined) throw wrongType(name, 'import.meta or __filename', module);
  return url;
}

/**
 * Checks the arguments of a declaration such as `task`, and returns the module's URL.
 *
 * @internal
 */
export function declaringModule(declarer: string, module: { readonly url: string } | string, fn: unknown): string {
  const url = ownModuleUrl(`The first argument of ${declarer}`, module);
  if (typeof fn !== 'function') throw wrongType(`The second argument of ${declarer}`, 'a function', fn);
  return url;
}

/**
 * Declares a task. Call it at a module's top level: each worker imports the module and finds the function there.
 * CommonJS passes `__filename` in place of `import.meta`.
 *
 * @example
 * export const square = task(import.meta, (n: number) => n * n);
 */
export function task<Args extends unknown[], Returned>(
  module: { readonly url: string } | string,
  fn: (this: TaskContext, ...args: Args) => Returned,
): Task<Args, Returned> {
  const url = declaringModule('task', module, fn);
  const [site] = callSites(task, 1);
  const position = {
    file: site?.getFileName() ?? url,
    line: site?.getLineNumber() ?? 1,
    column: site?.getColumnNumber() ?? 1,
  };
  return new TaskHandle(declare(url, fn, position)) as unknown as Task<Args, Returned>;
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
  const definition = declare(INTERNAL, Object.defineProperty(fn, 'name', { value: name }), {
    file: '',
    line: 0,
    column: 0,
  });
  return new TaskHandle(definition) as Task<Args, Returned> & TaskHandle;
}
