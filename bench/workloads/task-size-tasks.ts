import { spawn, task } from 'pilfer';
import { compute } from '../jobs.js';

/** A binary tree of `count` tasks that each compute. Returns how many of them got `answer`. */
export const computeTree = task(import.meta, async (count: number, steps: number, answer: number): Promise<number> => {
  const left = count >> 1;
  const right = count - 1 - left;
  const first = left > 0 ? spawn(computeTree, left, steps, answer) : 0;
  const second = right > 0 ? spawn(computeTree, right, steps, answer) : 0;
  const own = Number(compute(steps) === answer);
  return left > 0 ? own + (await first) + (await second) : own;
});
