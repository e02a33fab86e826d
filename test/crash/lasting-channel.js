/** Apart from the other tasks, since a shared channel changes how every child runs on a thread that has it. */

import { Channel, shared, spawn, task } from 'pilfer';
import { arrive } from '../runtime/fixtures/rendezvous.js';

const silent = shared(import.meta, () => new Channel(1));

export const waits = task(import.meta, async (started, stopped) => {
  await null;
  arrive(started);
  await silent.recv().catch(() => arrive(stopped));
});

export const delegates = task(import.meta, (...args) => spawn(waits, ...args));
