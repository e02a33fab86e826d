import { setTimeout as sleep } from 'node:timers/promises';
import { scope, spawn, stream, task, taskLocal, workerLocal, yieldNow } from 'pilfer';
import { arrive, blockUntil, GIVE_UP_MS, until } from '../runtime/fixtures/rendezvous.js';

export const echo = task(import.meta, (value) => value);
export const mark = task(import.meta, (arrivals) => arrive(arrivals));
export const run = task(import.meta, (child, ...args) => spawn(child, ...args));

export const runThenMark = task(import.meta, (done, child, ...args) =>
  spawn(child, ...args).finally(() => arrive(done)),
);

export const where = task(import.meta, function () {
  return this.workerId;
});

export const fail = task(import.meta, async (message, started, count) => {
  if (started) await until(started, count);
  throw new RangeError(message);
});

/** Holds its worker until the gate opens. */
export const block = task(import.meta, (started, gate) => {
  arrive(started);
  blockUntil(gate, 1);
});

/** Waits for the gate without holding its worker, and pays no heed to cancellation. */
export const waitFor = task(import.meta, async (started, gate) => {
  arrive(started);
  await until(gate, 1);
  return 'opened';
});

export const sleepForEver = task(import.meta, async function (started, stopped) {
  try {
    arrive(started);
    await sleep(2 * GIVE_UP_MS, undefined, { signal: this.signal });
  } finally {
    arrive(stopped);
  }
});

export const spinForEver = task(import.meta, function (started, stopped, expectedReason) {
  arrive(started);
  try {
    for (;;) this.throwIfCancelled();
  } catch (reason) {
    if (this.cancelled && (expectedReason === undefined || reason.code === expectedReason)) arrive(stopped);
  }
});

export const yieldForEver = task(import.meta, async (started, stopped) => {
  arrive(started);
  try {
    for (;;) await yieldNow();
  } finally {
    arrive(stopped);
  }
});

/** Spawns `child` from `depth` levels down, each time after an `await`. */
export const descend = task(import.meta, async (depth, child, ...args) => {
  await sleep(1);
  return depth === 0 ? spawn(child, ...args) : spawn(descend, depth - 1, child, ...args);
});

export const detach = task(import.meta, (child, ...args) => {
  spawn(child, ...args);
});

export const cleanUpSlowly = task(import.meta, async (started, stopped) => {
  await spawn(sleepForEver, started, new Int32Array(new SharedArrayBuffer(4))).catch(() => {});
  await sleep(5);
  arrive(stopped);
});

export const inScope = task(import.meta, (child, ...args) => scope((s) => s.spawn(child, ...args)));

export const abortOwnChild = task(import.meta, async (started, stopped) => {
  const controller = new AbortController();
  const child = spawn(sleepForEver.with({ signal: controller.signal }), started, stopped);
  await until(started, 1);
  controller.abort('enough');
  return child.catch((reason) => reason);
});

export const spawnThenDie = task(import.meta, async (started, stopped) => {
  spawn(sleepForEver.with({ timeout: GIVE_UP_MS }), started, stopped);
  spawn(mark.with({ priority: 'low' }), stopped);
  process.exit(1);
});

/** A tree whose every node takes its part from the seeded `plan`. */
export const tree = task(import.meta, async ({ how, children }, live) => {
  Atomics.add(live, 0, 1);
  try {
    if (how === 'yield') await yieldNow();
    if (how === 'throw') throw new Error('planned');
    const child = how === 'timeout' ? tree.with({ timeout: 1 }) : tree;
    const spawnAll = (s) => children.map((plan) => s.spawn(child, plan, live));
    if (how === 'scope') await scope(spawnAll);
    else if (how === 'detach') Promise.allSettled(spawnAll({ spawn }));
    else await Promise.all(spawnAll({ spawn }));
  } finally {
    Atomics.sub(live, 0, 1);
  }
});

export const respawnUntil = task(import.meta, async (gate, priority) => {
  if (Atomics.load(gate, 0) === 0) spawn(respawnUntil.with({ priority }), gate, priority);
});

export const requestId = taskLocal(import.meta);
export const readLocal = task(import.meta, async () => {
  await sleep(1);
  return requestId.getStore();
});
export const withLocal = task(import.meta, (value) => requestId.run(value, () => spawn(readLocal)));

let log;
const resource = workerLocal(
  () => ({ number: arrive(log.made) }),
  async () => {
    await sleep(1);
    arrive(log.disposed);
  },
);
export const useResource = task(import.meta, (counters) => {
  log = counters;
  return resource.get().number;
});

let attempts = 0;
const flaky = workerLocal(async () => {
  if (++attempts === 1) throw new Error('first attempt');
  return attempts;
});
export const useFlaky = task(import.meta, () => flaky.get());

export const yieldToChild = task(import.meta, async (arrivals) => {
  spawn(mark, arrivals);
  await yieldNow();
  return Atomics.load(arrivals, 0);
});

/** Returns its place in the order of starting, and fails if another is inside at the same time. */
export const exclusively = task(import.meta, async (inside, order) => {
  if (Atomics.add(inside, 0, 1) !== 0) throw new Error('overlap');
  const place = arrive(order);
  await yieldNow();
  Atomics.sub(inside, 0, 1);
  return place;
});

export const spawnOnStrand = task(import.meta, (strand, count, ...args) =>
  Promise.all(Array.from({ length: count }, () => spawn(exclusively.with({ strand }), ...args))),
);

export const countTo = task(import.meta, async function* (limit, produced, stopped) {
  try {
    for (let number = 1; number <= limit; number++) {
      if (produced) arrive(produced);
      yield { number };
    }
  } finally {
    if (stopped) arrive(stopped);
  }
});

export const produce = task(import.meta, async (channel) => {
  for (let number = 0; ; number++) await channel.send(number);
});

export const relay = task(import.meta, async (input, output, failAt) => {
  for await (const number of input) {
    if (number === failAt) throw new RangeError(`stage failed at ${number}`);
    await output.send(number);
  }
});

export const sumOfStream = task(import.meta, async (limit) => {
  let sum = 0;
  for await (const { number } of stream(countTo, limit)) sum += number;
  return sum;
});

export const yieldThenFail = task(import.meta, async function* (bad) {
  yield 1;
  if (bad) yield () => {};
  throw new RangeError('after one');
});
