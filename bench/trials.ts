// How a whole program is timed. The Tokio and Go programs follow the same steps.
import { median } from './statistics.js';
import { verify } from './workload.js';

/** Each worker compiles for itself, which takes about this long. */
const WARM_UP_MS = 1000;
/** On a slow machine, one run can fill that time while the compiler is far from done. */
export const WARM_UP_RUNS = 3;
export const TIMED_MS = 300;

export interface Problem {
  /** As the Tokio and Go programs know it. */
  name: string;
  size: number;
  answer: number;
  /** For a problem that takes seconds at full size. */
  warmUpSize?: number;
}

export interface Solution {
  answer: number;
  ms: number;
}

/** Solves a problem once. */
export type Trial = () => Promise<Solution>;

export function timing(solve: () => number | Promise<number>): Trial {
  return async () => {
    const start = performance.now();
    const answer = await solve();
    return { answer, ms: performance.now() - start };
  };
}

async function repeat(trial: Trial, leastRuns: number, ms: number): Promise<Solution[]> {
  const solutions: Solution[] = [];
  const end = performance.now() + ms;
  while (solutions.length < leastRuns || performance.now() < end) solutions.push(await trial());
  return solutions;
}

/** Warms up, and returns the function that makes the timed trials. */
export async function warmUp({ size, warmUpSize = size }: Problem, prepare: (size: number) => Trial | Promise<Trial>) {
  const trial = await prepare(size);
  await repeat(warmUpSize === size ? trial : await prepare(warmUpSize), WARM_UP_RUNS, WARM_UP_MS);
  return () => repeat(trial, 1, TIMED_MS);
}

/** Throws unless every answer is right. */
export function medianMs(problem: Problem, solutions: Solution[]): number {
  verify(solutions.length > 0 && solutions.every(({ answer }) => answer === problem.answer));
  return median(solutions.map(({ ms }) => ms));
}

export async function timeWarm(problem: Problem, prepare: (size: number) => Trial | Promise<Trial>): Promise<number> {
  const measure = await warmUp(problem, prepare);
  return medianMs(problem, await measure());
}
