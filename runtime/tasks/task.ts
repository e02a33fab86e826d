import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, registerHandle } from '../codec/handles.js';
import { cloneError } from '../codec/refusal.js';
import { coded } from '../errors.js';
import type { Snapshot } from '../transport/protocol.js';
import { wrongType } from '../validate.js';
import { Binding, boundValues } from './binding.js';
import { callSites } from './call-sites.js';
import { type Definition, declare, findDeclared, intern, type Locator, type TaskFunction } from './definition.js';
import { checkNotBareEntry } from './main.js';

/** `this` in a task written as a `function`. */
export interface TaskContext {
  /** From 0 up to the number of workers, as in `metrics().workers`. */
  readonly workerId: number;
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
}

/** Marks a task whichever copy of Pilfer made it. */
const BRAND = Symbol.for('pilfer.task');
/** Bound arguments as small as this cost less to repeat than to lend. */
const SHORT_STRING = 256;

function isSmall(value: unknown): boolean {
  if (typeof value === 'string') return value.length <= SHORT_STRING;
  return value === null || value === undefined || typeof value === 'number' || typeof value === 'boolean';
}

function declaredHere(definition: Definition): TaskFunction {
  const fn = 'ordinal' in definition.locator ? findDeclared(definition.locator)?.fn : undefined;
  if (fn !== undefined) return fn;
  throw coded(Error, 'ERR_TASK_NOT_LOADED', `Task ${definition.label} has no function here; import it from its module`);
}

/** @internal */
export class TaskHandle {
  readonly definition: Definition;
  /** The bound arguments are those of each binding, then `leading`. */
  readonly bindings: readonly Binding[];
  readonly leading: readonly unknown[];
  readonly isBound: boolean;

  constructor(definition: Definition, bindings: readonly Binding[] = [], leading: readonly unknown[] = []) {
    this.definition = definition;
    this.bindings = bindings;
    this.leading = leading;
    this.isBound = bindings.length + leading.length > 0;
  }

  get [BRAND](): true {
    return true;
  }

  get fn(): TaskFunction {
    const fn = this.definition.fn ?? declaredHere(this.definition);
    return this.isBound ? (fn as (...args: unknown[]) => unknown).bind(undefined, ...this.boundArguments()) : fn;
  }

  bind(...args: unknown[]): TaskHandle {
    const leading = [...this.leading, ...args];
    if (args.every(isSmall)) return new TaskHandle(this.definition, this.bindings, leading);
    try {
      return new TaskHandle(this.definition, [...this.bindings, Binding.of(leading)]);
    } catch (error) {
      throw cloneError(error, 'args', this.definition.label);
    }
  }

  [describe](): readonly [string, Description] {
    checkNotBareEntry(this.definition);
    return ['Task', [this.definition.locator, this.bindings.map(({ snapshot }) => snapshot), this.leading]];
  }

  private boundArguments(): unknown[] {
    return [...this.bindings.flatMap(({ snapshot }) => boundValues(snapshot)), ...this.leading];
  }
}

type Description = readonly [Locator, readonly Snapshot[], leading: readonly unknown[]];

registerHandle<Description>(
  'Task',
  ([locator, snapshots, leading]) => new TaskHandle(intern(locator), snapshots.map(Binding.revive), leading),
);

/** @internal */
export function notATask(value: unknown): Error {
  if (typeof value !== 'object' || value === null || !(BRAND in value)) {
    return wrongType('The task', 'made by task(import.meta, fn) or tasksFrom(url)', value);
  }
  return coded(TypeError, 'ERR_INVALID_ARG_TYPE', 'The task was made by another installed copy of Pilfer');
}

/** @internal */
export function moduleUrl(module: unknown): string | undefined {
  if (module instanceof URL) return module.href;
  if (typeof module !== 'string') return undefined;
  if (isAbsolute(module)) return pathToFileURL(module).href;
  return URL.canParse(module) ? new URL(module).href : undefined;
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
  const url = moduleUrl(typeof module === 'string' ? module : module?.url);
  if (url === undefined) throw wrongType('The first argument of task', 'import.meta or __filename', module);
  if (typeof fn !== 'function') throw wrongType('The second argument of task', 'a function', fn);
  const [site] = callSites(task, 1);
  const position = {
    file: site?.getFileName() ?? url,
    line: site?.getLineNumber() ?? 1,
    column: site?.getColumnNumber() ?? 1,
  };
  return new TaskHandle(declare(url, fn, position)) as unknown as Task<Args, Returned>;
}
