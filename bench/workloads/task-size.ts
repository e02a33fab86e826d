import { stepsFor } from '../calibration.js';
import { compute } from '../jobs.js';
import { drive, rate } from '../load.js';
import { onPools, POOLS } from '../pools/index.js';
import type { Pool } from '../pools/pool.js';
import { RUNTIME, WORKERS } from '../settings.js';
import { type Figure, type Sample, verify, type Workload } from '../workload.js';

const MICROSECONDS = [0.3, 1, 3, 10, 30, 100, 1000];
const IN_FLIGHT = 1000;
/** The smallest size comes first, and warms up the code for all. */
const FIRST = { measuredMs: 150 };
const LATER = { ...FIRST, warmUpMs: 50 };

const figureAt = (microseconds: number) => `${microseconds} µs`;

async function sweep(run: (count: number, steps: number, answer: number) => Promise<void>): Promise<Sample> {
  const sample: Sample = {};
  for (const [index, microseconds] of MICROSECONDS.entries()) {
    const steps = stepsFor(microseconds / 1000);
    const answer = compute(steps);
    const perSecond = await rate((count) => run(count, steps, answer), 1, index === 0 ? FIRST : LATER);
    sample[figureAt(microseconds)] = (100 * perSecond) / ((WORKERS * 1e6) / microseconds);
  }
  return sample;
}

function fromOutside(pool: Pool): Promise<Sample> {
  const call = pool.caller('compute');
  return sweep((count, steps, answer) =>
    drive({ send: () => call(steps), isCorrect: (got) => got === answer }, IN_FLIGHT, count),
  );
}

async function nested() {
  const { Runtime } = await import('pilfer');
  const { computeTree } = await import('./task-size-tasks.js');
  await using runtime = new Runtime(RUNTIME);
  const sample = await sweep(async (count, steps, answer) =>
    verify((await runtime.spawn(computeTree, count, steps, answer)) === count),
  );
  return { sample };
}

const efficiency = (taskMicroseconds: number): Figure => ({ unit: '% of ideal', better: 'higher', taskMicroseconds });

export const taskSize: Workload = {
  description: `arithmetic tasks of each size: ${IN_FLIGHT} in flight from outside, or nested in a binary tree`,
  figures: Object.fromEntries(MICROSECONDS.map((microseconds) => [figureAt(microseconds), efficiency(microseconds)])),
  contenders: {
    ...onPools('short', fromOutside, ['pilfer', ...POOLS.filter((name) => name.endsWith('-tuned'))]),
    'pilfer-nested': nested,
  },
};
