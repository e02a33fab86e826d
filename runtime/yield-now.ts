import { setImmediate } from 'node:timers';
import { ambientSource } from './cancel/ambient.js';
import { thisWorker } from './this-worker.js';

/**
 * Lets this thread's queued tasks, timers and I/O run. It rejects if the calling task has been cancelled.
 *
 * @example
 * for (const row of rows) {
 *   render(row);
 *   await yieldNow();
 * }
 */
export function yieldNow(): Promise<void> {
  const nextTurn = thisWorker.current?.yield() ?? new Promise<void>((resolve) => setImmediate(resolve));
  const source = ambientSource();
  return source === undefined ? nextTurn : nextTurn.then(() => source.throwIfCancelled());
}
