import { getEnvironmentData, setEnvironmentData, threadId } from 'node:worker_threads';
import { sharedArray, spawn, task, transfer } from 'pilfer';

/** Counts the tasks that have started. It reaches workers by inheritance, so it adds nothing to any payload. */
export const starts = getEnvironmentData('starts') ?? sharedArray(Int32Array, 1);
setEnvironmentData('starts', starts);

function announced(fn) {
  return (...args) => {
    Atomics.add(starts, 0, 1);
    Atomics.notify(starts, 0);
    return fn(...args);
  };
}

/** Values that no spawn would accept as arguments, so a task has to make them. */
export const unsendable = {
  function: () => function callback() {},
  symbol: () => Symbol('mark'),
  instance: () => new (class Money {})(),
  'subclass of Map': () => new (class Cache extends Map {})(),
  'subclass of Array': () => new (class Stack extends Array {})(),
  'object that inherits methods': () => Object.create({ total() {} }),
  Proxy: () => new Proxy({}, {}),
  Promise: () => Promise.resolve(),
  WeakMap: () => new WeakMap(),
  iterator: () => [].values(),
  'unmarked port': () => new MessageChannel().port1,
  'detached buffer': () => {
    const buffer = new ArrayBuffer(8);
    structuredClone(buffer, { transfer: [buffer] });
    return buffer;
  },
};

export const withThrowingGetter = (target) =>
  Object.defineProperty(target, 'broken', {
    enumerable: true,
    get() {
      throw new RangeError('no reading');
    },
  });

const awkward = {
  ...unsendable,
  getter: () => withThrowingGetter({}),
  'error with a getter': () => withThrowingGetter(new TypeError('own message')),
  'error with a function': () => Object.assign(new TypeError('own message'), { retry() {}, status: 503 }),
  'instance with a message': () => Object.assign(new (class Failure {})(), { message: 'own message' }),
};

const seen = new WeakSet();
let lastResult;

const functions = {
  echo: (value) => value,
  list: (...args) => args,
  thread: () => threadId,
  raise: (value) => Promise.reject(value),
  returnAwkward: (name) => ({ rows: [0, awkward[name]()] }),
  throwAwkward: (name) => {
    throw awkward[name]();
  },
  fill: (view, value) => view.fill(value),
  apply: (callee, ...args) => spawn(callee, ...args),
  post: (port, message) => port.postMessage(message),
  moveBack: (value, list) => transfer(value, list),
  /** Returns a value that it keeps hold of, for `heldLength` to look at. */
  moveAndHold: (length) => {
    lastResult = new Uint8Array(length).fill(7);
    return transfer({ bytes: lastResult });
  },
  heldLength: () => lastResult?.length,
  isNewCopy: (object) => !seen.has(object) && Boolean(seen.add(object)),
};

export const echo = task(import.meta, announced(functions.echo));
export const list = task(import.meta, announced(functions.list));
export const thread = task(import.meta, announced(functions.thread));
export const raise = task(import.meta, announced(functions.raise));
export const returnAwkward = task(import.meta, announced(functions.returnAwkward));
export const throwAwkward = task(import.meta, announced(functions.throwAwkward));
export const fill = task(import.meta, announced(functions.fill));
export const apply = task(import.meta, announced(functions.apply));
export const post = task(import.meta, announced(functions.post));
export const moveBack = task(import.meta, announced(functions.moveBack));
export const moveAndHold = task(import.meta, announced(functions.moveAndHold));
export const heldLength = task(import.meta, announced(functions.heldLength));
export const isNewCopy = task(import.meta, announced(functions.isNewCopy));
