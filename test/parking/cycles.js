/**
 * Parks and wakes real workers, with work that arrives at about the moment when they give up spinning.
 *
 * One round is in flight at a time and no thread has a timer that would look for work, so a lost wake-up is a hang.
 */

import * as fc from 'fast-check';
import { Runtime, sharedArray } from 'pilfer';
import { computeFor, convene, countWaits, meet } from './tasks.js';

const HANG_MS = 30_000;
/** A thread spins for up to 30 µs, and stops spinning when waits are twice as long. */
const MAX_DELAY_US = 90;
const ROUNDS_PER_BATCH = 200;

const delay = fc.noBias(fc.nat(MAX_DELAY_US));

async function runBatch(runtime, arrivals, rounds) {
  for (const { count, isNested, delayUs, lingerUs } of rounds) {
    Atomics.store(arrivals, 0, 0);
    computeFor(delayUs);
    const start = (task) => runtime.spawn(task, arrivals, count, lingerUs);
    await (isNested ? start(convene) : Promise.all(Array.from({ length: count }, () => start(meet))));
  }
}

/** Resolves to how many rounds and parks there were, once the workers have parked and been woken `wanted` times. */
export async function cycle(workers, wanted, seed) {
  const count = fc.noBias(fc.integer({ min: 1, max: workers }));
  const round = fc.record({ count, isNested: fc.boolean(), delayUs: delay, lingerUs: delay });
  const arrivals = sharedArray(Int32Array, 1);
  const runtime = new Runtime({ workers });
  const totals = { rounds: 0, parks: 0 };
  const watchdog = setTimeout(() => runtime.close({ timeout: 0 }), HANG_MS);
  try {
    while (totals.parks < wanted) {
      await runBatch(
        runtime,
        arrivals,
        await fc.sample(round, { seed: seed + totals.rounds, numRuns: ROUNDS_PER_BATCH }),
      );
      watchdog.refresh();
      totals.rounds += ROUNDS_PER_BATCH;
      totals.parks = (await runtime.onEachWorker(countWaits)).reduce((sum, waits) => sum + waits);
    }
    return totals;
  } catch (cause) {
    throw new Error(`Stuck after ${totals.parks} parks of ${workers} workers, with seed ${seed}`, { cause });
  } finally {
    clearTimeout(watchdog);
    await runtime.close();
  }
}
