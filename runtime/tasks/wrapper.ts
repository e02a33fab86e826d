import type { Handle } from '../codec/handles.js';

/** Travels with a task's arguments, and runs on the worker around its function. */
export interface Wrapper extends Handle {
  around(call: () => unknown, args: unknown[]): unknown;
}

/** The first wrapper is the outermost. */
export function callWrapped(wrappers: readonly Wrapper[], call: () => unknown, args: unknown[]): unknown {
  return wrappers.reduceRight((inner, wrapper) => () => wrapper.around(inner, args), call)();
}
