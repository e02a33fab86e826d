import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { describe, registerHandle } from '../codec/handles.js';
import type { TaskFunction } from './definition.js';
import { type OwnModule, Place } from './place.js';
import type { Wrapper } from './wrapper.js';

/** By module and place in it. A worker also keeps those of modules it has not imported, to pass their values on. */
const storages = new Map<string, AsyncLocalStorage<unknown>>();
const declaredIn = new Map<string, number>();

function storageFor(key: string): AsyncLocalStorage<unknown> {
  const storage = storages.get(key) ?? new AsyncLocalStorage();
  storages.set(key, storage);
  return storage;
}

/**
 * An `AsyncLocalStorage` whose value follows spawns across threads, copied like an argument. Declare it at a module's
 * top level.
 *
 * @example
 * export const requestId = taskLocal<string>(import.meta);
 * await requestId.run('a1', () => spawn(handle)); // In `handle`, `requestId.getStore()` is 'a1'.
 */
export function taskLocal<T>(module: OwnModule): AsyncLocalStorage<T> {
  const { url } = new Place(taskLocal, 'The argument of taskLocal', module);
  const ordinal = declaredIn.get(url) ?? 0;
  declaredIn.set(url, ordinal + 1);
  return storageFor(`${ordinal} ${url}`) as AsyncLocalStorage<T>;
}

/** Keys and values, alternately. */
type Values = readonly unknown[];

class TaskLocals implements Wrapper {
  constructor(private readonly values: Values) {}

  [describe]() {
    return ['TaskLocals', this.values] as const;
  }

  around(call: () => unknown, _args: unknown[], from = 0): unknown {
    if (from === this.values.length) return call();
    return storageFor(this.values[from] as string).run(this.values[from + 1], () => this.around(call, _args, from + 2));
  }
}

registerHandle<Values>('TaskLocals', (values) => new TaskLocals(values));

/**
 * What carries the caller's values to a task, if it has any.
 *
 * @internal
 */
export function captureLocals(): Wrapper | undefined {
  return storages.size === 0 ? undefined : capture();
}

/**
 * Tasks start in their worker's own context, where an `enterWith` would last into the next. Once a task-local has been
 * declared, each call gets a context of its own.
 *
 * @internal
 */
export function isolate(fn: TaskFunction | undefined): TaskFunction | undefined {
  if (fn === undefined || declaredIn.size === 0) return fn;
  return function (this: unknown, ...args) {
    return new AsyncResource('PilferTask').runInAsyncScope(() => fn.apply(this, args));
  };
}

/** @internal */
export function outsideLocals<T>(body: () => T): T {
  const cleared = [...storages.keys()].flatMap((key) => [key, undefined]);
  return new TaskLocals(cleared).around(body, []) as T;
}

function capture(): Wrapper | undefined {
  const values: unknown[] = [];
  for (const [key, storage] of storages) {
    const value = storage.getStore();
    if (value !== undefined) values.push(key, value);
  }
  return values.length === 0 ? undefined : new TaskLocals(values);
}
