import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { scope, spawn, task, taskLocal, workerLocal } from 'pilfer';
import { arrive, GIVE_UP_MS, until } from '../runtime/fixtures/rendezvous.js';

const NEVER = { timeout: 2 * GIVE_UP_MS };

/** Each link spawns the next, under a timeout of its own, and returns. The last waits for the gate or its signal. */
export const chain = task(import.meta, async function (links, started, stopped, gate) {
  if (links > 0) return void spawn(chain.with(NEVER), links - 1, started, stopped, gate);
  arrive(started);
  await (gate ? until(gate, 1) : sleep(NEVER.timeout, undefined, { signal: this.signal }).catch(() => {}));
  arrive(stopped);
});

const openScope = task(import.meta, (gate) => void scope(() => until(gate, 1)));
export const leaveScopeOpen = task(import.meta, (gate) => spawn(openScope.with(NEVER), gate));

export const leaveListener = task(import.meta, function () {
  this.signal.addEventListener('abort', () => {});
  return getEventListeners(this.signal, 'abort').length;
});

export const user = taskLocal(import.meta);
export const replaceUser = task(import.meta, (name) => {
  const previous = user.getStore();
  user.enterWith(name);
  return previous;
});

export const userInThenable = task(import.meta, () => ({
  // biome-ignore lint/suspicious/noThenProperty: a thenable is what is being tested.
  then: (resolve) => resolve(user.getStore()),
}));

const resource = workerLocal(
  () => ({ user: user.getStore() }),
  () => {},
);
export const userOfResource = task(import.meta, () => resource.get().user);
