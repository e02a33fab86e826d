import { type Channel, Mutex, shared, sharedArray, spawn, task, taskLocal } from 'pilfer';

interface Padding {
  readonly so: 'that compiled lines differ from these';
}

export const user = taskLocal<string>(import.meta);
export const hits = shared(import.meta, () => ({ lock: new Mutex(), count: sharedArray(Int32Array, 1) }));

export const fib = task(import.meta, async (n: number): Promise<number> => {
  if (n < 2) return n;
  const [a, b] = [spawn(fib, n - 1), spawn(fib, n - 2)];
  return (await a) + (await b);
});

export const square = task(import.meta, (n: number) => n * n);
export const hit = task(import.meta, () => hits.lock.run(() => hits.count[0]++));
export const greet = task(import.meta, (out: Channel<string>) => out.send(`hello ${user.getStore()}`));

export const fail = task(import.meta, (_?: Padding) => {
  throw new RangeError('on line 21');
});
