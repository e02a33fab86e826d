import { timed } from '../load.js';
import { WORKERS } from '../settings.js';
import { type Trial, timeWarm } from '../trials.js';
import type { Workload } from '../workload.js';
import { forkJoin, type Program } from './fork-join.js';
import type { Matrices } from './matmul-tasks.js';

const N = 512;
/** Small integers, so that sums are exact in any order. */
const VALUES = 100;

/** Its answer is the number of cells that agree with a product by plain loops. */
async function prepare(n: number, multiply: (matrices: Matrices) => unknown): Promise<Trial> {
  const { sharedArray } = await import('pilfer');
  const { multiplyByLoops } = await import('./matmul-tasks.js');
  const [a, b, c, expected] = Array.from({ length: 4 }, () => sharedArray(Float64Array, n * n));
  for (const input of [a, b]) input.set(input.map(() => Math.floor(Math.random() * VALUES)));
  multiplyByLoops({ n, a, b, c: expected }, n, 0, 0, 0);
  return async () => {
    c.fill(0);
    const ms = await timed(() => multiply({ n, a, b, c }));
    return { answer: c.reduce((right, cell, at) => right + Number(cell === expected[at]), 0), ms };
  };
}

const MATMUL: Program = {
  name: 'matmul',
  size: N,
  answer: N * N,
  async prepare(runtime, n) {
    const { multiply } = await import('./matmul-tasks.js');
    return prepare(n, (matrices) => runtime.spawn(multiply, matrices, n, 0, 0, 0));
  },
};

async function ideal() {
  const { multiplySerially } = await import('./matmul-tasks.js');
  const ms = await timeWarm(MATMUL, (n) => prepare(n, (matrices) => multiplySerially(matrices, n, 0, 0, 0)));
  return { sample: { time: ms / WORKERS } };
}

const parallel = forkJoin(MATMUL, `${N} by ${N} matrices in shared memory, by recursive quadrants`, [
  { versus: ['ideal'], atLeast: 0.9 },
]);

export const matmul: Workload = { ...parallel, contenders: { ...parallel.contenders, ideal } };
