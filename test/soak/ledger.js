/** Batches of tasks that each count their own start in shared memory, so that every one can be accounted for. */

import assert from 'node:assert/strict';
import { scope, sharedArray, spawn, task } from 'pilfer';
import { times } from '../runtime/helpers.js';

const ROOTS = 64;

const leaf = task(import.meta, (starts, index, padding) => {
  Atomics.add(starts, index, 1);
  return padding === undefined ? index : { index, padding };
});

/** Accounts for the slots from `from` up to `to`, its own first, and returns their sum. */
const branch = task(import.meta, async (starts, from, to, padding) => {
  Atomics.add(starts, from, 1);
  const step = Math.ceil((to - from - 1) / 8);
  const children = [];
  for (let index = from + 1; index < to; index += step) {
    const end = Math.min(index + step, to);
    children.push(step === 1 ? spawn(leaf, starts, index, padding) : spawn(branch, starts, index, end, padding));
  }
  return (await Promise.all(children)).reduce((sum, result) => sum + (result.index ?? result), from);
});

/**
 * Every root must settle. One that resolves must have the right sum, with each of its tasks started once. One that
 * rejects must have done so because a worker died.
 */
export async function runBatch(runtime, random, tally) {
  const size = 1 + random.size(11);
  const starts = sharedArray(Int32Array, ROOTS * size);
  const padding = random.pick([undefined, undefined, 'x'.repeat(random.size(10))]);
  const spawnRoots = () =>
    Promise.allSettled(times(ROOTS, (root) => runtime.spawn(branch, starts, root * size, (root + 1) * size, padding)));
  const outcomes = await (random.below(4) === 0 ? scope(spawnRoots) : spawnRoots());

  assert.ok(!starts.some((count) => count > 1), 'A task started twice');
  outcomes.forEach(({ value, reason }, root) => {
    const own = starts.subarray(root * size, (root + 1) * size);
    tally.started += own.reduce((sum, count) => sum + count);
    if (reason !== undefined) {
      if (reason.code !== 'ERR_WORKER_CRASHED') throw reason;
      tally.crashedTrees++;
      return;
    }
    assert.ok(!own.includes(0), 'A task was lost');
    assert.equal(value, root * size * size + (size * (size - 1)) / 2);
  });
}
