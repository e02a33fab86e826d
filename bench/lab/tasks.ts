import { spawn, task } from 'pilfer';
import { compute } from '../jobs.js';
import { verify } from '../workload.js';

/** What `binaryTree` describes. Returns how many of its tasks got `answer`. */
export const tree = task(import.meta, async (levels: number, steps: number, answer: number): Promise<number> => {
  const own = Number(compute(steps) === answer);
  if (levels === 1) return own;
  const first = spawn(tree, levels - 1, steps, answer);
  const second = spawn(tree, levels - 1, steps, answer);
  return own + (await first) + (await second);
});

/** The microseconds that one task's arithmetic takes in a plain loop. */
export const pace = task(import.meta, (count: number, steps: number, answer: number): number => {
  const start = performance.now();
  for (let done = 0; done < count; done++) verify(compute(steps) === answer);
  return ((performance.now() - start) * 1000) / count;
});
