import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/** Longer than anything should take on an overloaded machine. */
export const HANG_MS = 120_000;

/** Rejects if `promise` does not settle. */
export function orHang(name, promise) {
  return new Promise((resolve, reject) => {
    const timer = globalThis.setTimeout(() => reject(new Error(`${name} hangs`)), HANG_MS);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** What the process holds, read from Linux's `/proc` after this thread has collected its garbage. */
export async function measure() {
  for (let round = 0; round < 2; round++) await setTimeout(100, globalThis.gc());
  return {
    megabytes: Math.round(process.memoryUsage.rss() / 2 ** 20),
    threads: readdirSync('/proc/self/task').length,
    descriptors: readdirSync('/proc/self/fd').length,
  };
}

/** As shares of the mean of the middle third of the readings. Threads and descriptors may wander, but not climb. */
const ALLOWED_RISES = {
  megabytes: { steady: 0.02, unsteady: 0.1 },
  threads: { steady: 0, unsteady: 0.1 },
  descriptors: { steady: 0, unsteady: 0.1 },
};

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/**
 * Leaves the first third for warming up, and compares the means of the other two. A rise is steady if every reading of
 * the last third is above all of the middle one, which noise seldom does.
 */
export function assertLevel(samples, log = console.log) {
  const third = Math.floor(samples.length / 3);
  const readings = Object.keys(ALLOWED_RISES).map((gauge) => [gauge, samples.map((sample) => sample[gauge])]);
  for (const [gauge, values] of readings) log(`  ${gauge}: ${values.join(' ')}`);
  for (const [gauge, values] of readings) {
    const [middle, late] = [values.slice(third, -third), values.slice(-third)];
    const allowed = ALLOWED_RISES[gauge][Math.min(...late) > Math.max(...middle) ? 'steady' : 'unsteady'];
    assert.ok(mean(late) <= mean(middle) * (1 + allowed), `The process's ${gauge} keep growing`);
  }
}
