/** Sorts the objects that are not plain data by how they cross to another thread. */

import { types } from 'node:util';
import { isHandle } from './handles.js';

export const enum Kind {
  Object,
  Array,
  Map,
  Set,
  Date,
  Url,
  Error,
  ArrayBuffer,
  SharedArrayBuffer,
  View,
  Handle,
  /** A leaf that V8's serializer rebuilds. */
  Serializable,
  /** A leaf that a `MessagePort` can copy, such as a `Blob` or a `KeyObject`. */
  Cloneable,
  /** A leaf that a `MessagePort` can only move. */
  Movable,
  /** Would lose its methods or private fields. */
  Unsupported,
}

/** A view travels as its index here. */
export const VIEW_CLASSES: readonly string[] = [
  'Buffer',
  'DataView',
  'Int8Array',
  'Uint8Array',
  'Uint8ClampedArray',
  'Int16Array',
  'Uint16Array',
  'Int32Array',
  'Uint32Array',
  'Float16Array',
  'Float32Array',
  'Float64Array',
  'BigInt64Array',
  'BigUint64Array',
];

const BUILT_IN = new Map<string, Kind>([
  ['Object', Kind.Object],
  ['Array', Kind.Array],
  ['Map', Kind.Map],
  ['Set', Kind.Set],
  ['Date', Kind.Date],
  ['ArrayBuffer', Kind.ArrayBuffer],
  ['SharedArrayBuffer', Kind.SharedArrayBuffer],
  ...VIEW_CLASSES.map((name) => [name, Kind.View] as const),
  ...['RegExp', 'Boolean', 'Number', 'String', 'BigInt'].map((name) => [name, Kind.Serializable] as const),
]);

const MOVABLE = new Set(['MessagePort', 'ReadableStream', 'WritableStream', 'TransformStream', 'FileHandle']);

const byPrototype = new WeakMap<object, Kind>([
  [Buffer.prototype, Kind.View],
  [URL.prototype, Kind.Url],
]);

export function className(value: object): string {
  return Object.getPrototypeOf(value)?.constructor?.name || 'an anonymous class';
}

export function kindOf(value: object): Kind {
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype === null) return Kind.Object;
  let kind = byPrototype.get(prototype);
  if (kind === undefined) {
    kind = classify(value, prototype);
    // The next instance may fare better: of two `WebAssembly.Memory` objects, only the shared one can be sent.
    if (kind !== Kind.Unsupported) byPrototype.set(prototype, kind);
  }
  return kind;
}

function classify(value: object, prototype: object): Kind {
  if (isHandle(value)) return Kind.Handle;
  if (value instanceof Error || types.isNativeError(value)) return Kind.Error;
  // By name, not by identity: a test runner's `vm` context has built-in classes of its own.
  const name = className(value);
  const builtIn = isNativePrototype(prototype) ? BUILT_IN.get(name) : undefined;
  if (builtIn !== undefined) return builtIn;
  if (holdsOnlyData(prototype)) return Kind.Object;
  if (MOVABLE.has(name)) return Kind.Movable;
  return survivesCloning(value) ? Kind.Cloneable : Kind.Unsupported;
}

/** Whether it can travel only as cargo or as a handle. */
export function isTiedToProcess(kind: Kind, value: object): boolean {
  if (kind === Kind.View) return types.isSharedArrayBuffer((value as ArrayBufferView).buffer);
  return kind === Kind.Handle || kind === Kind.SharedArrayBuffer || kind === Kind.Cloneable || kind === Kind.Movable;
}

export function isNativePrototype(prototype: object): boolean {
  return Object.hasOwn(prototype, 'constructor') && String(prototype.constructor).endsWith('{ [native code] }');
}

/** `Object.create(defaults)`, a parsed query string and `process.env` have no methods to lose. */
function holdsOnlyData(prototype: object | null): boolean {
  if (prototype === null || prototype === Object.getPrototypeOf(process.env)) return true;
  if (isNativePrototype(prototype)) return prototype.constructor.name === 'Object';
  const isData = (key: string | symbol) => {
    const field = Object.getOwnPropertyDescriptor(prototype, key) as PropertyDescriptor;
    return 'value' in field && typeof field.value !== 'function';
  };
  return Reflect.ownKeys(prototype).every(isData) && holdsOnlyData(Object.getPrototypeOf(prototype));
}

/** Asks Node, whose list of cloneable classes grows from release to release. */
function survivesCloning(value: object): boolean {
  try {
    const copied = structuredClone(value).constructor;
    return copied !== Object && copied === value.constructor;
  } catch {
    return false;
  }
}
