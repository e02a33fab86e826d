import { Global } from './arena.js';
import { outsideFrames } from './cancel/ambient.js';
import { evenAtTopLevel } from './sync/top-level.js';
import { internalTask } from './tasks/task.js';
import { outsideLocals } from './tasks/task-local.js';
import { thisWorker } from './this-worker.js';
import { checkFunction } from './validate.js';

export interface WorkerLocal<T> {
  /** This thread's value, made on first use. If making it fails, the next call tries again. */
  get(): T;
}

const disposers: (() => unknown)[] = [];

/**
 * A value of which each worker has its own, such as a database pool. `dispose` runs on each worker that has made one,
 * when its runtime is closed.
 *
 * @example
 * const pool = workerLocal(() => new Pool(), (pool) => pool.end());
 * export const count = task(import.meta, () => pool.get().query('select count(*) from users'));
 */
export function workerLocal<T>(init: () => T, dispose?: (value: Awaited<T>) => unknown): WorkerLocal<T> {
  checkFunction('init', init);
  if (dispose !== undefined) checkFunction('dispose', dispose);
  let made: { readonly value: T } | undefined;

  function make(): { readonly value: T } {
    // It outlives the task that happens to ask first, so it must neither be cancelled with it nor keep its locals.
    const value = outsideFrames(() => outsideLocals(() => evenAtTopLevel(init)));
    const settled = Promise.resolve(value);
    settled.catch(() => {
      made = undefined;
    });
    const arena = thisWorker.current?.arena;
    if (dispose !== undefined && arena !== undefined) {
      disposers.push(() => settled.then(dispose, () => {}));
      arena.memory.store(arena.global(Global.HasDisposers), 1);
    }
    return { value };
  }

  return {
    get() {
      made ??= make();
      return made.value;
    },
  };
}

/**
 * Newest first, since a later value may use an earlier one.
 *
 * @internal
 */
export const disposeWorkerLocals = internalTask('workerLocal disposal', async () => {
  for (let dispose = disposers.pop(); dispose !== undefined; dispose = disposers.pop()) {
    try {
      await dispose();
    } catch (error) {
      console.error('Disposing of a workerLocal failed:', error);
    }
  }
});
