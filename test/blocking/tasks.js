import { threadId } from 'node:worker_threads';
import { Mutex, Runtime, scope, shared, spawn, spawnBlocking, task, taskLocal, transfer } from 'pilfer';
import { arrive, blockUntil, counter, until } from '../runtime/fixtures/rendezvous.js';

export const requestId = taskLocal(import.meta);
export const tally = shared(import.meta, () => ({ lock: new Mutex(), count: counter() }));

export const echo = task(import.meta, (...args) => args);
export const whichThread = task(import.meta, () => threadId);
export const readLocal = task(import.meta, () => requestId.getStore());
export const giveBack = task(import.meta, (bytes) => transfer(bytes));
export const unsendable = task(import.meta, () => ({ callback() {} }));
export const exit = task(import.meta, () => process.exit(3));
export const count = task(import.meta, () => tally.lock.run(() => arrive(tally.count)));
export const send = task(import.meta, (channel, value) => channel.send(value));
export const log = task(import.meta, (line) => console.log(line));

export const fail = task(import.meta, () => {
  throw Object.assign(new RangeError('too far'), { code: 'E_FAR' });
});

export const meet = task(import.meta, (arrivals, count) => {
  arrive(arrivals);
  blockUntil(arrivals, count);
  return threadId;
});

/** Never returns, and shows that it is still running. */
export const spin = task(import.meta, (beats) => {
  for (;;) arrive(beats);
});

export const relay = task(import.meta, (inner, ...args) => spawnBlocking(inner, ...args));
export const leaveBehind = task(import.meta, (inner, ...args) => void spawnBlocking(inner, ...args));

export const relayThenExit = task(import.meta, async (beats) => {
  spawnBlocking(spin, beats);
  await until(beats, 1);
  process.exit(1);
});

export const cancelOwnChild = task(import.meta, (beats) =>
  scope(async (s) => {
    spawnBlocking(spin, beats);
    await until(beats, 1);
    s.cancel();
  }),
);

export const useWorkers = task(import.meta, async () => {
  const results = await Promise.allSettled([spawn(echo), new Runtime().spawn(echo)]);
  return results.map(({ reason }) => reason.code);
});

export const environment = task(import.meta, () => ({
  argv: process.argv,
  colour: process.env.COLOUR,
  preloaded: globalThis.preloaded,
}));

export const untilRetired = task(import.meta, (channel) => {
  channel.unref();
  globalThis.held = channel;
});
