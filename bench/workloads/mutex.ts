import { rate } from '../load.js';
import { RUNTIME, WORKERS } from '../settings.js';
import { type Figure, type Outcome, verify, type Workload } from '../workload.js';
import { type Multithreading, withMultithreading } from './multithreading.js';

/** `increment` has each of `workers` add one to the total `each` times, and returns the total. */
async function measure(increment: (workers: number, each: number) => Promise<number>): Promise<Outcome> {
  const rateOn = (workers: number) =>
    rate(async (count) => verify((await increment(workers, count / workers)) === count), workers);
  return { sample: { contended: await rateOn(WORKERS), uncontended: await rateOn(1) } };
}

async function onPilfer(): Promise<Outcome> {
  const { Mutex, Runtime, sharedArray } = await import('pilfer');
  const { increment } = await import('./coordination-tasks.js');
  await using runtime = new Runtime(RUNTIME);
  return await measure(async (workers, each) => {
    const [absent, total, mutex] = [sharedArray(Int32Array, [workers]), sharedArray(Int32Array, 1), new Mutex()];
    await Promise.all(Array.from({ length: workers }, () => runtime.spawn(increment, absent, mutex, total, each)));
    return total[0];
  });
}

function onMultithreading({ Mutex, move, spawn }: Multithreading): Promise<Outcome> {
  return measure(async (workers, each) => {
    const total = new Int32Array(new SharedArrayBuffer(4));
    const mutex = new Mutex(total);
    const start = () =>
      spawn(move(mutex, each), async (mutex, count) => {
        for (let left = count; left > 0; left--) {
          const guard = await mutex.lock();
          guard.value[0]++;
          guard.dispose();
        }
      }).join();
    await Promise.all(Array.from({ length: workers }, start));
    return total[0];
  });
}

const locks: Figure = { unit: 'locks/s', better: 'higher', targets: [{ versus: ['multithreading'], atLeast: 2 }] };

export const mutex: Workload = {
  description: 'lock, add one to a shared integer, unlock: on two workers at once, and on one',
  figures: { contended: locks, uncontended: locks },
  contenders: { pilfer: onPilfer, multithreading: withMultithreading(onMultithreading) },
};
