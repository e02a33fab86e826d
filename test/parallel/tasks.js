import { setTimeout } from 'node:timers/promises';
import { parallel, task, taskLocal, transfer } from 'pilfer';
import { arrive, blockUntil, until } from '../runtime/fixtures/rendezvous.js';

export const local = taskLocal(import.meta);

export const echo = task(import.meta, (value) => value);
export const add = task(import.meta, ({ amount }, n) => amount + n);
export const readLocal = task(import.meta, () => local.getStore());
export const bump = task(import.meta, (item) => ++item.inner.count);
export const giveBack = task(import.meta, (bytes) => transfer(bytes));
export const unsendable = task(import.meta, (n) => (n === 3 ? { n: Symbol() } : n));
export const crashAt = task(import.meta, (at, n) => (n === at ? process.exit(1) : n));

export const whereAmI = task(import.meta, function () {
  return this.workerId;
});

const scratch = [];
export const reuseScratch = task(import.meta, (n) => Object.assign(scratch, [n]));

/** Finishes at once, after a microtask, after a timer, or after holding its thread for longer than a batch lasts. */
export const paced = task(import.meta, ({ pace, value }) => {
  if (pace === 'microtask') return Promise.resolve(value);
  if (pace === 'timer') return setTimeout(1, value);
  if (pace === 'block') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 7);
  return value;
});

export const failAt = task(import.meta, (at, n) => {
  if (n === at) throw new RangeError(`no ${n}`);
  return n;
});
export const rejectAt = task(import.meta, async (at, n) => failAt.fn(at, n));

/** Returns how many were running when it started. None finishes until `quorum` have started. */
export const overlap = task(import.meta, async ({ started, running, quorum }, _item) => {
  const count = arrive(running);
  arrive(started);
  await until(started, quorum);
  Atomics.sub(running, 0, 1);
  return count;
});

/** Item 'stuck' ends only if it is cancelled. The others wait for it to start, and then 'fail' throws. */
export const stall = task(import.meta, async function ({ started, stopped }, item) {
  if (item !== 'stuck') {
    await until(started, 1);
    if (item === 'fail') throw new RangeError('failed');
    return item;
  }
  arrive(started);
  await setTimeout(2 ** 30, undefined, { signal: this.signal }).finally(() => arrive(stopped));
});

/** Slow items stay slow until both workers have had one. */
export const quickUnlessSlow = task(import.meta, function (seen, isSlow) {
  if (!isSlow) return;
  Atomics.store(seen, this.workerId, 1);
  Atomics.notify(seen, this.workerId);
  Atomics.wait(seen, 1 - this.workerId, 0, 20);
  return this.workerId;
});

export const bounds = task(import.meta, (lo, hi) => [lo, hi]);
export const allArguments = task(import.meta, (...args) => args);

export const fill = task(import.meta, async (lo, hi, { cells }, step) => {
  for (let index = lo; index < hi; index++) cells[index] += index * step;
});

export const meet = task(import.meta, function (_lo, _hi, arrivals, count) {
  arrive(arrivals);
  blockUntil(arrivals, count);
  return this.workerId;
});

/** The piece at 0 spins until it is cancelled. Any other waits for that to start, and then throws if asked to. */
export const spinAtZero = task(import.meta, function (lo, _hi, started, shouldThrow) {
  if (lo === 0) for (arrive(started); ;) this.throwIfCancelled();
  blockUntil(started, 1);
  if (shouldThrow) throw new RangeError('failed');
});

export const nested = task(import.meta, async (n) => {
  const pieces = await parallel.range(0, n, bounds);
  const widths = await parallel.map(
    pieces.map(([lo, hi]) => hi - lo),
    echo,
  );
  let total = 0;
  for await (const { value } of parallel.stream(widths, echo)) total += value;
  return total;
});

export const stallInside = task(import.meta, (counters) => parallel.map(['stuck'], stall.bind(counters)));
