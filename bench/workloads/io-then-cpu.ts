import { stepsFor } from '../calibration.js';
import { compute, readThenCompute } from '../jobs.js';
import { cpuTime, timed } from '../load.js';
import { onPools, POOLS } from '../pools/index.js';
import type { Caller } from '../pools/pool.js';
import { WORKERS } from '../settings.js';
import { type Figure, verify, type Workload } from '../workload.js';

const TASKS = 2000;
const TASKS_PER_LONG = 100;
const LONG_MS = 50;
const SHORT_MS = 0.2;

const figure: Figure = {
  unit: 'ms',
  better: 'lower',
  targets: [
    { versus: ['ideal'], atLeast: 0.9 },
    { versus: POOLS, atLeast: 1 },
  ],
};

function ioThenCpu(layout: string, isLong: (index: number) => boolean): Workload {
  // The cold run begins before any worker is up, so the answers are worked out afterwards.
  const coldThenWarm = async (call: Caller<'readThenCompute'>, clock: typeof cpuTime) => {
    const [long, short] = [stepsFor(LONG_MS), stepsFor(SHORT_MS)];
    const steps = Array.from({ length: TASKS }, (_, index) => (isLong(index) ? long : short));
    const runs: number[][] = [];
    const run = async () => runs.push(await Promise.all(steps.map((count) => call(count))));
    const sample = { cold: await clock(run), warm: await clock(run) };
    const answers = { [long]: await readThenCompute(long), [short]: await readThenCompute(short) };
    verify(runs.every((results) => results.every((result, index) => result === answers[steps[index]])));
    return sample;
  };
  return {
    description: `${TASKS} tasks read a file, then compute: 1% (${layout}) for ${LONG_MS} ms, the rest for ${SHORT_MS} ms`,
    figures: { cold: figure, warm: figure },
    contenders: {
      ...onPools('io', (pool) => coldThenWarm(pool.caller('readThenCompute'), timed)),
      ideal: async () => ({
        sample: await coldThenWarm(readThenCompute, async (run) => (await cpuTime(run)) / WORKERS),
      }),
    },
  };
}

export const clustered = ioThenCpu('the first', (index) => index < TASKS / TASKS_PER_LONG);

// A pseudo-random place in each hundred: a fixed stride would favour or punish round-robin dispatch.
export const scattered = ioThenCpu('scattered', (index) => {
  const hundred = Math.floor(index / TASKS_PER_LONG);
  return index % TASKS_PER_LONG === compute(hundred + 1) % TASKS_PER_LONG;
});
