/**
 * A loop over a channel or lock that is always ready would be an endless chain of microtasks, which freezes timers, I/O
 * and the worker's other tasks. So once a slice is spent, results wait for the event loop to turn, in their order.
 */

import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers';
import { SLICE_MS } from '../pump.js';

/** The clock is read after 1, 2, 4 and so on operations, up to this many, so that slow loops are caught early too. */
const MAX_STRIDE = 64;

let turn: Promise<void> | undefined;
let sliceEnd = 0;
let stride = 1;
let untilClockRead = 0;

function isSpent(): boolean {
  return --untilClockRead <= 0 && readClock();
}

function readClock(): boolean {
  const now = performance.now();
  if (turn === undefined) beginSlice(now);
  if (now > sliceEnd) return true;
  untilClockRead = stride;
  stride = Math.min(MAX_STRIDE, stride * 2);
  return false;
}

function beginSlice(now: number): void {
  sliceEnd = now + SLICE_MS;
  stride = 1;
  turn = new Promise((resolve) => {
    setImmediate(() => {
      turn = undefined;
      untilClockRead = 0;
      resolve();
    });
  });
}

/** The promise for an operation that did not have to wait. */
export function ready<T>(value: T): Promise<T> {
  return isSpent() ? afterTurn(value) : Promise.resolve(value);
}

/** Ends an operation that did. */
export function deliver<T>(resolve: (value: T) => void, value: T): void {
  if (isSpent()) (turn as Promise<void>).then(resolve.bind(undefined, value));
  else resolve(value);
}

function afterTurn<T>(value: T): Promise<T> {
  return (turn as Promise<void>).then(() => value);
}
