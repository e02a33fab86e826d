import type { Runtime } from 'pilfer';
import { timed } from '../load.js';
import { onNative } from '../native/index.js';
import { RUNTIME, WORKERS } from '../settings.js';
import { verify, type Workload } from '../workload.js';

interface Problem {
  name: 'fib' | 'skynet';
  size: number;
  answer: number;
}

export const FIB: Problem = { name: 'fib', size: 30, answer: 832_040 };
const SKYNET: Problem = { name: 'skynet', size: 1_000_000, answer: 499_999_500_000 };

/** Each worker compiles for itself, and one run is too short for that. */
const WARM_UP_RUNS = 3;

/** The milliseconds of a warm run. */
export async function timeForkJoin(runtime: Runtime, { name, size, answer }: Problem): Promise<number> {
  const tasks = await import('./fork-join-tasks.js');
  const run = async () => verify((await runtime.spawn(tasks[name], size)) === answer);
  for (let warmUp = 0; warmUp < WARM_UP_RUNS; warmUp++) await run();
  return timed(run);
}

function forkJoin(problem: Problem, description: string): Workload {
  const { name, size, answer } = problem;
  const onPilfer = (workers: number) => async () => {
    const { Runtime } = await import('pilfer');
    const runtime = new Runtime({ ...RUNTIME, workers });
    const time = await timeForkJoin(runtime, problem);
    await runtime.close();
    return { sample: { time, memory: (process.resourceUsage().maxRSS * 1024) / 1e6 } };
  };
  return {
    description,
    figures: {
      time: {
        unit: 'ms',
        better: 'lower',
        targets: [
          { versus: ['tokio'], atLeast: 3 },
          { versus: ['go'], atLeast: 3 },
          { versus: ['pilfer-one-worker'], atLeast: 1.8 },
        ],
      },
      memory: { unit: 'MB peak', better: 'lower', targets: [{ under: 200 }] },
    },
    contenders: { pilfer: onPilfer(WORKERS), 'pilfer-one-worker': onPilfer(1), ...onNative(name, size, answer) },
  };
}

export const fib = forkJoin(FIB, 'fib(30), both branches spawned, no cutoff');
export const skynet = forkJoin(SKYNET, 'a million leaves, fan-out 10');
