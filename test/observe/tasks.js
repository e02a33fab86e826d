import { setImmediate, setTimeout } from 'node:timers/promises';
import { spawn, task } from 'pilfer';
import { arrive, blockUntil, countOf, until } from '../runtime/fixtures/rendezvous.js';

/** Holds the thread for at least this long. */
function compute(ms) {
  for (const end = performance.now() + ms; performance.now() < end;);
}

export const busy = task(import.meta, compute);

export const bystander = task(import.meta, async (started, release) => {
  arrive(started);
  await until(release, 1);
});

/** Ways to keep a worker until `release`, none of which returns control to its event loop. */
export const hogs = {
  atOnce: task(import.meta, (_go, release) => blockUntil(release, 1)),
  afterAwait: task(import.meta, async (go, release) => {
    await until(go, 1);
    blockUntil(release, 1);
    await setImmediate();
  }),
  inTimer: task(import.meta, async (go, release) => {
    await until(go, 1);
    await new Promise((resolve) => globalThis.setTimeout(() => resolve(blockUntil(release, 1))));
  }),
  inMicrotasks: task(import.meta, async (go, release) => {
    await until(go, 1);
    while (countOf(release) === 0) await null;
  }),
};

export const sleeper = task(import.meta, (ms) => setTimeout(ms));

/** Is busy for longer than any threshold in these tests, a moment at a time. */
export const considerate = task(import.meta, async (ms) => {
  for (const end = performance.now() + ms; performance.now() < end;) await setImmediate();
});

export const computeLater = task(import.meta, async (ms) => {
  await setTimeout(1);
  compute(ms);
  await setTimeout(1);
});

export const parent = task(import.meta, () => spawn(busy, 0));

export const spawnThenCompute = task(import.meta, (ms) => {
  const child = spawn(busy, 0);
  compute(ms);
  return child;
});

export const reply = task(import.meta, async (socket) => {
  await socket.write(await socket.read());
});
