import { spawn, task } from 'pilfer';
import { binomialChildren, childOf, type Digest, geometricChildren, rootOf, T1_SEED, T3_SEED } from './uts.js';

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

/** Counts the ways to finish a board, which holds the column of the queen in each row so far. */
export const queens = task(import.meta, async (n: number, board: number[]): Promise<number> => {
  if (board.length === n) return 1;
  const children: Promise<number>[] = [];
  for (let column = 0; column < n; column++) {
    if (isSafe(board, column)) children.push(spawn(queens, n, [...board, column]));
  }
  let solutions = 0;
  for (const child of children) solutions += await child;
  return solutions;
});

function isSafe(board: number[], column: number): boolean {
  for (let row = 0; row < board.length; row++) {
    const offset = Math.abs(board[row] - column);
    if (offset === 0 || offset === board.length - row) return false;
  }
  return true;
}

export const geometricTree = task(import.meta, (depth: number) => geometric.fn(rootOf(T1_SEED), depth));

const geometric = task(import.meta, async (node: Digest, depthLeft: number): Promise<number> => {
  const count = depthLeft === 0 ? 0 : geometricChildren(node);
  const children: Promise<number>[] = [];
  for (let index = 0; index < count; index++) children.push(spawn(geometric, childOf(node, index), depthLeft - 1));
  let nodes = 1;
  for (const child of children) nodes += await child;
  return nodes;
});

export const binomialTree = task(import.meta, (children: number) => binomial.fn(rootOf(T3_SEED), children));

const binomial = task(import.meta, async (node: Digest, count: number = binomialChildren(node)): Promise<number> => {
  const children: Promise<number>[] = [];
  for (let index = 0; index < count; index++) children.push(spawn(binomial, childOf(node, index)));
  let nodes = 1;
  for (const child of children) nodes += await child;
  return nodes;
});
