import { timed } from '../load.js';
import { WORKERS } from '../settings.js';
import { type Trial, timeWarm } from '../trials.js';
import type { Workload } from '../workload.js';
import { forkJoin, type Program } from './fork-join.js';
import { N } from './matmul-size.js';

/** Small integers, so that sums are exact in any order. */
const VALUES = 100;

const load = () => import('./matmul-tasks.js');

/** Its answer is the number of cells that agree with a product by plain loops. */
async function prepare(size: number, multiply: (size: number, i: 0, j: 0, k: 0) => unknown): Promise<Trial> {
  const { matrices, multiplyByLoops } = await load();
  const { a, b, c } = matrices;
  for (const input of [a, b]) input.set(input.map(() => Math.floor(Math.random() * VALUES)));
  c.fill(0);
  multiplyByLoops(size, 0, 0, 0);
  const expected = c.slice();
  return async () => {
    c.fill(0);
    const ms = await timed(() => multiply(size, 0, 0, 0));
    return { answer: c.reduce((right, cell, at) => right + Number(cell === expected[at]), 0), ms };
  };
}

const MATMUL: Program = {
  name: 'matmul',
  size: N,
  answer: N * N,
  async prepare(runtime, size) {
    const { multiply } = await load();
    return prepare(size, (...block) => runtime.spawn(multiply, ...block));
  },
};

async function ideal() {
  const { multiplySerially } = await load();
  return { sample: { time: (await timeWarm(MATMUL, (size) => prepare(size, multiplySerially))) / WORKERS } };
}

const parallel = forkJoin(MATMUL, `${N} by ${N} matrices in shared memory, by recursive quadrants`, [
  { versus: ['ideal'], atLeast: 0.9 },
]);

export const matmul: Workload = { ...parallel, contenders: { ...parallel.contenders, ideal } };
