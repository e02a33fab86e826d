import { NATIVES, ONE_WORKER } from '../contenders.js';
import type { Target } from '../workload.js';
import { calling, forkJoin, type Program } from './fork-join.js';

const load = () => import('./tree-tasks.js');

export const FIB: Program = {
  name: 'fib',
  size: 30,
  answer: 832_040,
  prepare: calling(load, ({ fib }, runtime, n) => runtime.spawn(fib, n)),
};

const SKYNET: Program = {
  name: 'skynet',
  size: 1_000_000,
  answer: 499_999_500_000,
  prepare: calling(load, ({ skynet }, runtime, leaves) => runtime.spawn(skynet, leaves)),
};

const NQUEENS: Program = {
  name: 'nqueens',
  size: 12,
  answer: 14_200,
  prepare: calling(load, ({ queens }, runtime, n) => runtime.spawn(queens, n, [])),
};

const T1: Program = {
  name: 'uts-t1',
  size: 10,
  answer: 4_130_071,
  warmUpSize: 8,
  prepare: calling(load, ({ geometricTree }, runtime, depth) => runtime.spawn(geometricTree, depth)),
};

const T3: Program = {
  name: 'uts-t3',
  size: 2000,
  answer: 4_112_897,
  warmUpSize: 100,
  prepare: calling(load, ({ binomialTree }, runtime, children) => runtime.spawn(binomialTree, children)),
};

const scales: Target = { versus: [ONE_WORKER], atLeast: 0.9, perWorker: true };
const beatsNatives = NATIVES.map((peer): Target => ({ versus: [peer], atLeast: 3 }));
const small: Target = { under: 200 };

export const fib = forkJoin(FIB, 'fib(30), both branches spawned, no cutoff', [...beatsNatives, scales], [small]);
export const skynet = forkJoin(SKYNET, 'a million leaves, fan-out 10', [...beatsNatives, scales], [small]);
export const nqueens = forkJoin(NQUEENS, '12 queens, a task and a copy of the board for each legal placement', [
  scales,
]);
export const utsT1 = forkJoin(T1, 'Unbalanced Tree Search, geometric: 4.1M nodes, 10 deep', [scales]);
export const utsT3 = forkJoin(T3, 'Unbalanced Tree Search, binomial: 4.1M nodes, 1,572 deep', [scales]);
