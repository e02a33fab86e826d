import { timed } from '../load.js';
import { onNative } from '../native/index.js';
import { verify, WORKERS, type Workload } from '../workload.js';

function forkJoin(name: 'fib' | 'skynet', size: number, answer: number, description: string): Workload {
  const onPilfer = (workers: number) => async () => {
    const { Runtime } = await import('pilfer');
    const tasks = await import('./fork-join-tasks.js');
    const runtime = new Runtime({ workers });
    const run = async () => verify((await runtime.spawn(tasks[name], size)) === answer);
    await run();
    const time = await timed(run);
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

export const fib = forkJoin('fib', 30, 832_040, 'fib(30), both branches spawned, no cutoff');
export const skynet = forkJoin('skynet', 1_000_000, 499_999_500_000, 'a million leaves, fan-out 10');
