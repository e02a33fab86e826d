import { task } from 'pilfer';
import { arrive, until } from '../runtime/fixtures/rendezvous.js';

/** Calls a method that gives a guard, or waits for one, and ends its thread once the gate opens. */
export const askThenExit = task(import.meta, async (primitive, method, options, asked, gate) => {
  primitive[method](options);
  arrive(asked);
  await until(gate, 1);
  process.exit(7);
});

export const lockThenSpin = task(import.meta, async (mutex, held) => {
  await mutex.lock();
  arrive(held);
  for (;;);
});

/** Stops in the middle of a send, just before the message would be published. */
export const stallInSend = task(import.meta, (channel, value, stalled) => {
  const { store } = Atomics;
  Atomics.store = (words, index, word) => {
    if (words.buffer !== channel.state.memory.buffer) return store(words, index, word);
    arrive(stalled);
    for (;;);
  };
  channel.send(value);
});
