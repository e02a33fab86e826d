// The other thread of the measurements that take two. Run as a worker, it answers both in turn.
import { isMainThread, parentPort, workerData } from 'node:worker_threads';

export const VOLLEYS = 100_000;
export const ROUNDS = 9;
export const WAKE_UPS = 1000;

/** On separate cache lines. */
export const enum Word {
  Ball = 0,
  Sleeps = 32,
  Alarm = 64,
  Count = 96,
}

/** Each side moves the ball on when its parity comes up. */
export function volley(words: Int32Array, from: number, to: number): void {
  for (let turn = from; turn < to; turn += 2) {
    while (Atomics.load(words, Word.Ball) !== turn);
    Atomics.store(words, Word.Ball, turn + 1);
  }
}

/** Returns the microseconds that each park took. */
async function sleepAndWake(words: Int32Array): Promise<number[]> {
  const parks: number[] = [];
  for (let turn = 0; turn < WAKE_UPS; turn++) {
    const start = performance.now();
    const { value } = Atomics.waitAsync(words, Word.Alarm, 0);
    parks.push((performance.now() - start) * 1000);
    Atomics.store(words, Word.Sleeps, 1);
    await value;
    Atomics.add(words, Word.Ball, 1);
  }
  return parks;
}

if (!isMainThread) {
  // A pending `waitAsync` does not keep a thread alive.
  parentPort?.ref();
  volley(workerData, 1, 2 * VOLLEYS * ROUNDS);
  parentPort?.postMessage(await sleepAndWake(workerData));
}
