import { sumBelow, verify } from '../workload.js';
import type { Features, Operation } from './sizes.js';

export const list = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));

export const row = (id: number) => ({ id, name: `item ${id}`, weight: id / 7, isOpen: id % 3 === 0, tags: ['a', 'b'] });
export const rows = (count: number) => list(count, row);
export const entries = (count: number) => list(count, (index) => [`key-${index}`, index] as const);

/** Starts `count` calls at once, each of which must return its index and one. */
export function increments(count: number, call: (index: number) => PromiseLike<number>): Operation {
  return async () => {
    const results = await Promise.all(list(count, call));
    verify(results.reduce((sum, result) => sum + result) === sumBelow(count + 1));
  };
}

/** Sends each kind of value there and back. */
export function values(echo: <Value>(value: Value) => PromiseLike<Value>): Features<'values'> {
  const of =
    <Value>(make: (size: number) => Value, sizeOf: (value: Value) => number) =>
    (size: number) => {
      const value = make(size);
      return async () => verify(sizeOf(await echo(value)) === size);
    };
  const lengthOf = ({ length }: { length: number }) => length;
  return {
    rows: of(rows, lengthOf),
    numbers: of((size) => list(size, Math.sqrt), lengthOf),
    words: of((size) => list(size, (index) => `word${index}`), lengthOf),
    map: of(
      (size) => new Map(entries(size)),
      ({ size }) => size,
    ),
    dictionary: (size) => {
      const value = Object.fromEntries(entries(size));
      return async () => verify((await echo(value))[`key-${size - 1}`] === size - 1);
    },
    dates: of((size) => list(size, (index) => new Date(index)), lengthOf),
    greek: of((size) => 'λόγοσ'.repeat(size / 5), lengthOf),
    buffer: of((size) => Buffer.alloc(size, 1), lengthOf),
    error: of(
      () => new RangeError('x'),
      ({ message }) => message.length,
    ),
  };
}

/** How many buffers one operation sends. */
export const BUFFERS = 12;
