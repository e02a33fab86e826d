import { Channel, spawn, task, yieldNow } from 'pilfer';

const YIELDS = 1000;

export async function sumOf(count: number, start: (index: number) => Promise<number>): Promise<number> {
  const results: Promise<number>[] = [];
  for (let index = 0; index < count; index++) results.push(start(index));
  let sum = 0;
  for (const result of results) sum += await result;
  return sum;
}

export const identity = task(import.meta, (value: number) => value);

export const pairs = task(import.meta, (count: number) => sumOf(count, (index) => spawn(ping, index)));

const ping = task(import.meta, async (value: number) => {
  const [there, back] = [new Channel<number>(1), new Channel<number>(1)];
  spawn(pong, there, back);
  await there.send(value);
  return back.recv();
});

const pong = task(import.meta, async (there: Channel<number>, back: Channel<number>) => {
  await back.send(await there.recv());
});

export const yielder = task(import.meta, async () => {
  let yields = 0;
  for (; yields < YIELDS; yields++) await yieldNow();
  return yields;
});

export const link = task(import.meta, (left: number, made: number): number | Promise<number> =>
  left === 0 ? made : spawn(link, left - 1, made + 1),
);
