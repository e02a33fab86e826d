import type { MessagePort } from 'node:worker_threads';
import { type Channel, type Mutex, task } from 'pilfer';

/** Holds the thread until `absent` has been counted down, so that each task has a worker to itself. */
function meet(absent: Int32Array): void {
  Atomics.sub(absent, 0, 1);
  while (Atomics.load(absent, 0) > 0);
}

export const sendAll = task(import.meta, async (absent: Int32Array, channel: Channel<number>, count: number) => {
  meet(absent);
  for (let value = 0; value < count; value++) await channel.send(value);
});

export const sumAll = task(import.meta, async (absent: Int32Array, channel: Channel<number>, count: number) => {
  meet(absent);
  let sum = 0;
  for (let left = count; left > 0; left--) sum += await channel.recv();
  return sum;
});

export const postAll = task(import.meta, (absent: Int32Array, port: MessagePort, count: number) => {
  meet(absent);
  for (let value = 0; value < count; value++) port.postMessage(value);
});

export const sumPosted = task(import.meta, (absent: Int32Array, port: MessagePort, count: number) => {
  meet(absent);
  let sum = 0;
  let left = count;
  return new Promise<number>((resolve) => {
    port.on('message', (value: number) => {
      sum += value;
      if (--left === 0) resolve(sum);
    });
  });
});

export const increment = task(
  import.meta,
  async (absent: Int32Array, mutex: Mutex, total: Int32Array, count: number) => {
    meet(absent);
    for (let left = count; left > 0; left--) {
      const guard = await mutex.lock();
      total[0]++;
      guard.release();
    }
  },
);
