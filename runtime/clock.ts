/** Milliseconds that all threads agree on. Only the difference between two readings means anything. */

import { performance } from 'node:perf_hooks';

const { timeOrigin } = performance;
const { hrtime } = process;

/** Converts a reading of this thread's `performance.now()`. So large a float is good to a quarter of a microsecond. */
export function sharedTime(now: number = performance.now()): number {
  return timeOrigin + now;
}

/** `sharedTime` in a word. It wraps, so compare two with `(a - b) | 0`. */
export function timeWord(now: number = performance.now()): number {
  return sharedTime(now) | 0;
}

/** Good to the nanosecond, and on a scale of its own. */
export function preciseTime(): number {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}
