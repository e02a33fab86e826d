/** Takes an error apart and puts it together again. `structuredClone` would drop its `name`, `code` and own fields. */

import { DataCloneError, QueueFullError, RuntimeClosedError, WorkerCrashedError } from '../errors.js';

const CLASSES: Record<string, new () => Error> = {
  Error,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
  DataCloneError,
  QueueFullError,
  RuntimeClosedError,
  WorkerCrashedError,
};

/** Fields that a subclass may supply from its prototype, which does not travel. */
const INHERITED = ['name', 'message', 'code'];

/** The nearest class in the error's ancestry that every thread has. */
export function errorClass(error: object): string {
  for (let prototype = Object.getPrototypeOf(error); prototype !== null; prototype = Object.getPrototypeOf(prototype)) {
    const name: string = prototype.constructor?.name;
    if (Object.hasOwn(CLASSES, name) || name === 'AggregateError' || name === 'DOMException') return name;
  }
  return 'Error';
}

export function errorKeys(error: object): string[] {
  return [
    ...Object.getOwnPropertyNames(error),
    ...INHERITED.filter((key) => key in error && !Object.hasOwn(error, key)),
  ];
}

export function blankError(name: string): Error {
  if (name === 'AggregateError') return new AggregateError([]);
  return name === 'DOMException' ? new DOMException() : new CLASSES[name]();
}

export function restoreField(error: Error, key: string, enumerable: boolean, value: unknown): void {
  const inheritsIt = !enumerable && INHERITED.includes(key) && Reflect.get(error, key) === value;
  if (!inheritsIt) Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
}
