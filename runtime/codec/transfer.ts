import { types } from 'node:util';
import { isMarkedAsUntransferable } from 'node:worker_threads';
import { wrongType } from '../validate.js';
import { Kind, kindOf } from './kinds.js';

/** What moves within a marked value: all that can, or what is listed. */
export type Moves = 'all' | ReadonlySet<object>;

const marks = new WeakMap<object, Moves>();
let unspentMarks = 0;

/**
 * Marks an argument or a result so that its `ArrayBuffer`s and ports move to the other thread instead of being copied.
 * They are unusable here afterwards. With `list`, only those listed move.
 *
 * A view of part of a buffer is copied, since other views may share the rest, unless the buffer is in `list`. The pool
 * behind small `Buffer`s never moves.
 *
 * @example
 * const smaller = await spawn(resize, transfer(pixels), 640, 480);
 */
export function transfer<T extends object>(value: T, list?: readonly object[]): T {
  if (typeof value !== 'object' || value === null) throw wrongType('The value to transfer', 'an object', value);
  if (list !== undefined && !Array.isArray(list)) throw wrongType('The transfer list', 'an array', list);
  const moves = list === undefined ? 'all' : new Set(list.map(checkMovable));
  if (!marks.has(value)) unspentMarks++;
  marks.set(value, moves);
  return value;
}

function checkMovable(item: unknown, index: number): object {
  const movable = ArrayBuffer.isView(item) ? item.buffer : item;
  if (types.isArrayBuffer(movable)) return movable;
  if (typeof movable === 'object' && movable !== null && kindOf(movable) === Kind.Movable) return movable;
  throw wrongType(`Item ${index} of the transfer list`, 'an ArrayBuffer, a port or a stream', item);
}

/** A mark applies to one send. */
export function takeMark(value: object): Moves | undefined {
  if (unspentMarks === 0) return undefined;
  const moves = marks.get(value);
  if (marks.delete(value)) unspentMarks--;
  return moves;
}

export function movesItem(moves: Moves | undefined, item: object): boolean {
  return moves === 'all' || moves?.has(item) === true;
}

/** Whether the buffer behind `view` moves with it. A whole buffer is its own view. */
export function movesBuffer(moves: Moves | undefined, buffer: ArrayBuffer, viewLength: number): boolean {
  if (!movesItem(moves, buffer)) return false;
  if (moves === 'all' && viewLength !== buffer.byteLength) return false;
  return !isMarkedAsUntransferable(buffer);
}

const POOL_MARKS = ['Piscina', 'Tinypool'].map((pool) => ({
  list: Symbol.for(`${pool}.transferable`),
  content: Symbol.for(`${pool}.valueOf`),
}));

/** Turns what Piscina's or tinypool's `move` returns into what `transfer` would, so that their worker files run. */
export function unwrapPoolMove(result: unknown): unknown {
  if (typeof result !== 'object' || result === null) return result;
  for (const { list, content } of POOL_MARKS) {
    if (list in result) return transfer(Reflect.get(result, content), [Reflect.get(result, list)].flat());
  }
  return result;
}
