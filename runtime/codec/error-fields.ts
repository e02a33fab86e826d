/** Takes an error apart and puts it together again. `structuredClone` would drop its `name`, `code` and own fields. */

import {
  ChannelClosedError,
  DataCloneError,
  LaggedError,
  QueueFullError,
  RuntimeClosedError,
  TimeoutError,
  WorkerCrashedError,
} from '../errors.js';
import { isNativePrototype } from './kinds.js';

type ErrorClass = new () => Error;

const OWN_CLASSES = {
  ChannelClosedError,
  DataCloneError,
  LaggedError,
  QueueFullError,
  RuntimeClosedError,
  TimeoutError,
  WorkerCrashedError,
};

/** Looked up on first use: some are missing from older releases or under `--jitless`, and one loads lazily. */
const GLOBAL_CLASSES = [
  'Error',
  'AggregateError',
  'DOMException',
  'EvalError',
  'RangeError',
  'ReferenceError',
  'SuppressedError',
  'SyntaxError',
  'TypeError',
  'URIError',
];
const WASM_CLASSES = ['CompileError', 'LinkError', 'RuntimeError'];

function classNamed(name: string): ErrorClass | undefined {
  if (GLOBAL_CLASSES.includes(name)) return Reflect.get(globalThis, name);
  if (WASM_CLASSES.includes(name)) return Reflect.get(globalThis, 'WebAssembly')?.[name];
  return Object.hasOwn(OWN_CLASSES, name) ? Reflect.get(OWN_CLASSES, name) : undefined;
}

/** Fields that a subclass may supply from its prototype, which does not travel. */
const INHERITED = ['name', 'message', 'code'];

/** The nearest class in the error's ancestry that every thread has. */
export function errorClass(error: object): string {
  for (let prototype = Object.getPrototypeOf(error); prototype !== null; prototype = Object.getPrototypeOf(prototype)) {
    const name: string = prototype.constructor?.name;
    const known = classNamed(name);
    // A `vm` context has built-in classes of its own, but a user's class may merely share a name.
    if (known !== undefined && (known.prototype === prototype || isNativePrototype(prototype))) return name;
  }
  return 'Error';
}

/** Always `stack`, or an error that has none would arrive with the decoder's. */
export function errorKeys(error: object): string[] {
  return [...new Set([...Object.getOwnPropertyNames(error), ...INHERITED.filter((key) => key in error), 'stack'])];
}

/** Its stack is about to be replaced, and capturing one would be half the cost of sending it. */
export function blankError(name: string): Error {
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', 0);
  try {
    return name === 'AggregateError' ? new AggregateError([]) : new (classNamed(name) ?? Error)();
  } finally {
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

export function restoreField(error: Error, key: string, enumerable: boolean, value: unknown): void {
  const inheritsIt = !enumerable && INHERITED.includes(key) && Reflect.get(error, key) === value;
  if (!inheritsIt) Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
}
