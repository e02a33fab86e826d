/** Trees of tasks that each count their own start in shared memory, so that every one can be accounted for. */

import assert from 'node:assert/strict';
import { scope, shared, sharedArray, spawn, task } from 'pilfer';

const ROOTS = 32;
/** A slot is used again only long after the last orphan of its tree has stopped. */
const SLOTS = 2 ** 26;

const { starts, repeats } = shared(import.meta, () => ({
  starts: sharedArray(Uint8Array, SLOTS),
  repeats: sharedArray(Int32Array, 1),
}));
let nextSlot = 0;

function start(slot) {
  if (Atomics.add(starts, slot, 1) > 0) Atomics.add(repeats, 0, 1);
}

const leaf = task(import.meta, (slot, padding) => {
  start(slot);
  return padding === 0 ? slot : { slot, padding };
});

/** Accounts for the slots from `from` up to `to`, its own first, and returns their sum. */
const branch = task(import.meta, async (from, to, padding) => {
  start(from);
  const step = to - from <= 32 ? 1 : Math.ceil((to - from - 1) / 8);
  const children = [];
  for (let slot = from + 1; slot < to; slot += step) {
    children.push(step === 1 ? spawn(leaf, slot, padding) : spawn(branch, slot, Math.min(slot + step, to), padding));
  }
  return (await Promise.all(children)).reduce((sum, result) => sum + (result.slot ?? result), from);
});

export function assertNoneStartedTwice() {
  assert.equal(Atomics.load(repeats, 0), 0, 'A task started twice');
}

/** Every root must settle: with the right sum and each of its tasks started, or else because a worker died. */
export async function runBatch(runtime, random, tally) {
  const size = 1 + random.size(12);
  const first = nextSlot + ROOTS * size > SLOTS ? 0 : nextSlot;
  nextSlot = first + ROOTS * size;
  starts.fill(0, first, nextSlot);
  const roots = Array.from({ length: ROOTS }, (_, root) => first + root * size);
  const padding = random.below(16) === 0 ? 'x'.repeat(random.size(10)) : 0;
  const spawnRoots = () => Promise.allSettled(roots.map((from) => runtime.spawn(branch, from, from + size, padding)));
  const outcomes = await (random.below(64) === 0 ? scope(spawnRoots) : spawnRoots());

  assertNoneStartedTwice();
  outcomes.forEach(({ value, reason }, root) => {
    const from = roots[root];
    const own = starts.subarray(from, from + size);
    if (reason === undefined) {
      assert.ok(!own.includes(0), 'A task was lost');
      assert.equal(value, from * size + (size * (size - 1)) / 2);
      tally.started += size;
    } else {
      if (reason.code !== 'ERR_WORKER_CRASHED') throw reason;
      tally.started += own.reduce((sum, count) => sum + count);
      tally.crashedTrees++;
    }
  });
}
