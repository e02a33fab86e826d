import { setTimeout } from 'node:timers/promises';
import type { Runtime } from 'pilfer';
import { stepsFor } from '../calibration.js';
import { compute } from '../jobs.js';
import { median } from '../statistics.js';
import { verify } from '../workload.js';
import { pace, tree } from './tasks.js';

const WARM_UP_MS = 150;
const MEASURED_MS = 800;
const MIN_RUNS = 5;
/** A simulation starts with every worker asleep. */
const SETTLE_MS = 1;

export interface Measured {
  /** Medians in microseconds: of the tree, and of one task's arithmetic while every worker computes. */
  readonly total: number;
  readonly each: number;
}

/** Runs `binaryTree(levels, microseconds)`. Cores slow each other, so the same arithmetic is also timed without tasks. */
export async function measureTree(runtime: Runtime, levels: number, microseconds: number): Promise<Measured> {
  const steps = stepsFor(microseconds / 1000);
  const answer = compute(steps);
  const tasks = 2 ** levels - 1;
  const { length: workers } = runtime.metrics().workers;
  const runFor = async (ms: number, minRuns: number) => {
    const runs: Measured[] = [];
    for (const end = performance.now() + ms; runs.length < minRuns || performance.now() < end; ) {
      const paces = await runtime.onEachWorker(pace, Math.ceil(tasks / workers), steps, answer);
      await setTimeout(SETTLE_MS);
      const start = performance.now();
      verify((await runtime.spawn(tree, levels, steps, answer)) === tasks);
      runs.push({ total: (performance.now() - start) * 1000, each: median(paces) });
    }
    return runs;
  };
  await runFor(WARM_UP_MS, 1);
  const runs = await runFor(MEASURED_MS, MIN_RUNS);
  return { total: median(runs.map(({ total }) => total)), each: median(runs.map(({ each }) => each)) };
}
