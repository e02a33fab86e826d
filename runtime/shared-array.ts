import { weigh } from './transport/ballast.js';
import { checkNumber, wrongType } from './validate.js';

interface Elements<Element> {
  [index: number]: Element;
  set(values: ArrayLike<Element>): void;
}

interface TypedArrayClass<View> {
  new (buffer: SharedArrayBuffer): unknown;
  readonly prototype: View;
  readonly BYTES_PER_ELEMENT: number;
}

const TypedArray: abstract new () => unknown = Object.getPrototypeOf(Uint8Array);

/**
 * A typed array that tasks share instead of copying: zeroed, or holding `lengthOrValues`.
 *
 * @example
 * const pixels = sharedArray(Uint8Array, width * height);
 * await Promise.all(rows.map((y) => spawn(renderRow, pixels, y)));
 */
export function sharedArray<View extends Elements<number> | Elements<bigint>>(
  kind: TypedArrayClass<View>,
  lengthOrValues: number | ArrayLike<View[number]> | Iterable<View[number]>,
): View {
  if (typeof kind !== 'function' || !(kind.prototype instanceof TypedArray)) {
    throw wrongType('The first argument of sharedArray', 'a typed array class, such as Float64Array', kind);
  }
  const values = typeof lengthOrValues === 'number' ? undefined : listOf(lengthOrValues);
  const length = values?.length ?? (lengthOrValues as number);
  checkNumber('The length of a shared array', length, 0, Number.MAX_SAFE_INTEGER, true);
  const array = new kind(weigh(new SharedArrayBuffer(length * kind.BYTES_PER_ELEMENT))) as View;
  if (values !== undefined) (array as Elements<View[number]>).set(values);
  return array;
}

function listOf<T>(values: ArrayLike<T> | Iterable<T>): ArrayLike<T> {
  if (typeof values === 'object' && values !== null) {
    if ('length' in values) return values;
    if (Symbol.iterator in values) return [...values];
  }
  throw wrongType('The second argument of sharedArray', 'a length or a list of values', values);
}
