import {
  type Barrier,
  type Broadcast,
  type Channel,
  type Mutex,
  RwLock,
  type Semaphore,
  task,
  taskLocal,
  tasksFrom,
  transfer,
  workerLocal,
} from 'pilfer';

export const jobs = tasksFrom<typeof import('./jobs.js')>(new URL('jobs.js', import.meta.url));
export const step = taskLocal<number>(import.meta);
const one = workerLocal(() => 1);

export const bounce = task(import.meta, (buffer: ArrayBuffer) => transfer(buffer));
export const addLocal = task(import.meta, (value: number) => value + one.get());
export const addStep = task(import.meta, (value: number) => value + Number(step.getStore()));

export const sendAll = task(import.meta, async (to: Channel | Broadcast, value: unknown, count: number) => {
  for (let left = count; left > 0; left--) await to.send(value);
  to.close();
});

export type Lock = Mutex | RwLock | Semaphore;

export const addUnder = task(import.meta, async (lock: Lock, total: Int32Array, count: number) => {
  const add = () => total[0]++;
  for (let left = count; left > 0; left--) await (lock instanceof RwLock ? lock.runWrite(add) : lock.run(add));
});

export const meet = task(import.meta, async (barrier: Barrier, rounds: number) => {
  for (let left = rounds; left > 0; left--) await barrier.wait();
  return rounds;
});
