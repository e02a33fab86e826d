import { setTimeout } from 'node:timers/promises';
import type { Runtime } from 'pilfer';
import { stepsFor } from '../calibration.js';
import { compute } from '../jobs.js';
import { median } from '../statistics.js';
import { verify } from '../workload.js';
import { tree } from './tasks.js';

const WARM_UP_MS = 150;
const MEASURED_MS = 400;
const MIN_RUNS = 5;
/** A simulation starts with every worker asleep. */
const SETTLE_MS = 1;

/** The median microseconds that `binaryTree(levels, microseconds)` really takes. */
export async function measureTree(runtime: Runtime, levels: number, microseconds: number): Promise<number> {
  const steps = stepsFor(microseconds / 1000);
  const answer = compute(steps);
  const runFor = async (ms: number, minRuns: number) => {
    const times: number[] = [];
    for (const end = performance.now() + ms; times.length < minRuns || performance.now() < end;) {
      await setTimeout(SETTLE_MS);
      const start = performance.now();
      verify((await runtime.spawn(tree, levels, steps, answer)) === 2 ** levels - 1);
      times.push((performance.now() - start) * 1000);
    }
    return times;
  };
  await runFor(WARM_UP_MS, 1);
  return median(await runFor(MEASURED_MS, MIN_RUNS));
}
