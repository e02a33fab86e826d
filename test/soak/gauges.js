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

/** Leaves the first third for warming up. The least of the last third may not be far above the most of the second. */
export function assertLevel(samples) {
  const third = Math.floor(samples.length / 3);
  for (const [gauge, slack] of Object.entries({ megabytes: 1.1, threads: 1, descriptors: 1 })) {
    const values = samples.map((sample) => sample[gauge]);
    console.log(`  ${gauge}: ${values.join(' ')}`);
    const [middle, late] = [Math.max(...values.slice(third, -third)), Math.min(...values.slice(-third))];
    assert.ok(late <= middle * slack, `The process's ${gauge} keep growing`);
  }
}
