import { spawn, task } from 'pilfer';

/** `metrics` also counts the parks that a last look calls off. These are the ones in which the thread really waited. */
let waits = 0;
const { waitAsync } = Atomics;
Atomics.waitAsync = (...args) => {
  const wait = waitAsync(...args);
  if (wait.async) waits++;
  return wait;
};
export const countWaits = task(import.meta, () => waits);

export function computeFor(microseconds) {
  for (const end = performance.now() + microseconds / 1000; performance.now() < end;);
}

/** Blocks until `count` tasks are here, so each needs a worker of its own. One that never gets it hangs them all. */
export const meet = task(import.meta, (arrivals, count, lingerUs) => {
  if (Atomics.add(arrivals, 0, 1) + 1 === count) Atomics.notify(arrivals, 0);
  for (let seen = Atomics.load(arrivals, 0); seen < count; seen = Atomics.load(arrivals, 0)) {
    Atomics.wait(arrivals, 0, seen);
  }
  computeFor(lingerUs);
});

/** The same meeting, called by a worker instead of the host. */
export const convene = task(import.meta, (arrivals, count, lingerUs) => {
  const others = Array.from({ length: count - 1 }, () => spawn(meet, arrivals, count, lingerUs));
  meet.fn(arrivals, count, lingerUs);
  return Promise.all(others);
});
