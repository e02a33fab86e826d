// What the workers run. It imports no pool, so that every pool loads this same file.
import { readFile } from 'node:fs/promises';

export interface Order {
  id: number;
  customer: string;
  price: number;
  tags: string[];
}

export function noop(x: number): number {
  return x + 1;
}

export function summarize({ id, price, tags }: Order): { id: number; total: number } {
  return { id, total: price * tags.length };
}

export function echo(text: string): string {
  return text;
}

/** Xorshift: each step needs the last, so the compiler can neither skip nor vectorise any. */
export function compute(steps: number): number {
  let state = 1;
  for (let step = 0; step < steps; step++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
  }
  return state >>> 2;
}

export async function readThenCompute(steps: number): Promise<number> {
  const { length } = await readFile(new URL(import.meta.url));
  return length + compute(steps);
}

/** Sets `flag[0]`, then holds its worker until the caller clears it. */
export function hold(flag: Int32Array): void {
  Atomics.store(flag, 0, 1);
  Atomics.wait(flag, 0, 1);
}
