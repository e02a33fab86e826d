import { spawn, task } from 'pilfer';
import { compute } from '../jobs.js';

/** What `binaryTree` describes. Returns how many of its tasks got `answer`. */
export const tree = task(import.meta, async (levels: number, steps: number, answer: number): Promise<number> => {
  const own = Number(compute(steps) === answer);
  if (levels === 1) return own;
  const first = spawn(tree, levels - 1, steps, answer);
  const second = spawn(tree, levels - 1, steps, answer);
  return own + (await first) + (await second);
});
