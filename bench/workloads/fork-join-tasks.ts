import { spawn, task } from 'pilfer';

const FAN_OUT = 10;

export const fib = task(import.meta, async (n: number): Promise<number> => {
  if (n < 2) return n;
  const a = spawn(fib, n - 1);
  const b = spawn(fib, n - 2);
  return (await a) + (await b);
});

export const skynet = task(import.meta, async (size: number, first: number = 0): Promise<number> => {
  if (size === 1) return first;
  const share = size / FAN_OUT;
  const children: Promise<number>[] = [];
  for (let child = 0; child < FAN_OUT; child++) children.push(spawn(skynet, share, first + child * share));
  let sum = 0;
  for (const child of children) sum += await child;
  return sum;
});
