import { subscribe } from 'node:diagnostics_channel';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Runtime, RuntimeOptions } from 'pilfer';
import { stepsFor } from '../calibration.js';
import { compute } from '../jobs.js';
import { throughput } from '../load.js';
import { JOBS_URL, type Jobs } from '../pools/pool.js';
import { RUNTIME } from '../settings.js';
import type { Figure, Outcome, Sample, Workload } from '../workload.js';
import { measureProgram } from './fork-join.js';
import { FIB } from './trees.js';

type Measure = (runtime: Runtime) => Promise<Sample>;

async function plain(measure: Measure, options?: RuntimeOptions): Promise<Outcome> {
  const { Runtime } = await import('pilfer');
  await using runtime = new Runtime({ ...RUNTIME, ...options });
  return { sample: await measure(runtime) };
}

async function traced(measure: Measure): Promise<Outcome> {
  const folder = await mkdtemp(join(tmpdir(), 'pilfer-'));
  return plain(measure, { trace: join(folder, 'trace.json') }).finally(() => rm(folder, { recursive: true }));
}

function watched(measure: Measure): Promise<Outcome> {
  subscribe('pilfer:worker:stall', () => {});
  return plain(measure);
}

function observed(what: string, figures: Record<string, Figure>, measure: Measure): Workload {
  return {
    description: `${what} with a trace, beside the same with a subscriber to stalls and with neither`,
    figures,
    contenders: {
      pilfer: () => traced(measure),
      'pilfer-watched': () => watched(measure),
      'pilfer-plain': () => plain(measure),
    },
  };
}

export const fineTraced = observed(
  'fine',
  { rate: { unit: 'tasks/s', better: 'higher', targets: [{ versus: ['pilfer-plain'], atLeast: 1 / 1.25 }] } },
  async (runtime) => {
    const job = (await import('pilfer')).tasksFrom<Jobs>(JOBS_URL).compute;
    const steps = stepsFor(0.01);
    const answer = compute(steps);
    return {
      rate: await throughput({ send: () => runtime.spawn(job, steps), isCorrect: (got) => got === answer }, 1000),
    };
  },
);

export const fibTraced = observed('fib', { time: { unit: 'ms', better: 'lower' } }, async (runtime) => ({
  time: (await measureProgram(runtime, FIB)).time,
}));
