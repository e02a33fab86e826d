import { stepsFor } from '../calibration.js';
import { compute } from '../jobs.js';
import { rate, throughput } from '../load.js';
import { onPools, POOLS } from '../pools/index.js';
import type { Load } from '../pools/pool.js';
import { WORKERS } from '../settings.js';
import { type Target, verify, type Workload } from '../workload.js';

function arithmetic(ms: number, inFlight: number, load: Load, targets: Target[]): Workload {
  const prepare = () => {
    const steps = stepsFor(ms);
    return { steps, answer: compute(steps) };
  };
  return {
    description: `${ms} ms of arithmetic a task, ${inFlight} in flight`,
    figures: { rate: { unit: 'tasks/s', better: 'higher', targets } },
    contenders: {
      ...onPools(load, async (pool) => {
        const { steps, answer } = prepare();
        const call = pool.caller('compute');
        return { rate: await throughput({ send: () => call(steps), isCorrect: (got) => got === answer }, inFlight) };
      }),
      async ideal() {
        const { steps, answer } = prepare();
        const serial = await rate((count) => {
          for (let done = 0; done < count; done++) verify(compute(steps) === answer);
        });
        return { sample: { rate: serial * WORKERS } };
      },
    },
  };
}

export const fine = arithmetic(0.01, 1000, 'short', [
  { versus: ['ideal'], atLeast: 0.85 },
  { versus: POOLS, atLeast: 2 },
]);

export const coarse = arithmetic(10, 16, 'long', [{ versus: POOLS, atLeast: 1 }]);
