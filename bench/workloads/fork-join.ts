import type { Runtime } from 'pilfer';
import { ONE_WORKER } from '../contenders.js';
import { onNative } from '../native/index.js';
import { RUNTIME, WORKERS } from '../settings.js';
import { medianMs, type Problem, type Trial, timing, warmUp } from '../trials.js';
import type { Figure, Sample, Target, Workload } from '../workload.js';

/** Seldom enough that the main thread takes no measurable time from the workers. */
const READING_MS = 20;

export interface Program extends Problem {
  prepare(runtime: Runtime, size: number): Promise<Trial>;
}

/** A `prepare` for a program that is one call, given the module of its tasks. */
export function calling<Tasks>(
  load: () => Promise<Tasks>,
  solve: (tasks: Tasks, runtime: Runtime, size: number) => Promise<number>,
): Program['prepare'] {
  return async (runtime, size) => {
    const tasks = await load();
    return timing(() => solve(tasks, runtime, size));
  };
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const stealsOf = (runtime: Runtime) => sum(runtime.metrics().workers.map(({ steals }) => steals));

/** From the gauges: spawns less outcomes would count all that was spawned between the reading of one and the other. */
function liveTasksOf(runtime: Runtime): number {
  const { globalQueueDepth, workers } = runtime.metrics();
  return globalQueueDepth + sum(workers.map((worker) => worker.localQueueDepth + worker.suspended));
}

export async function measureProgram(runtime: Runtime, program: Program): Promise<Sample> {
  const measure = await warmUp(program, (size) => program.prepare(runtime, size));
  const stealsBefore = stealsOf(runtime);
  let live = 0;
  const readings = setInterval(() => (live = Math.max(live, liveTasksOf(runtime))), READING_MS);
  const solutions = await measure().finally(() => clearInterval(readings));
  return {
    time: medianMs(program, solutions),
    memory: (process.resourceUsage().maxRSS * 1024) / 1e6,
    live,
    steals: (stealsOf(runtime) - stealsBefore) / solutions.length,
  };
}

export function onPilfer(program: Program, workers = WORKERS): Workload['contenders'][string] {
  return async () => {
    const { Runtime } = await import('pilfer');
    await using runtime = new Runtime({ ...RUNTIME, workers });
    return { sample: await measureProgram(runtime, program) };
  };
}

export function forkJoin(program: Program, description: string, time: Target[], memory: Target[] = []): Workload {
  const figures: Record<string, Figure> = {
    time: { unit: 'ms', better: 'lower', targets: time },
    memory: { unit: 'MB peak', better: 'lower', targets: memory },
    live: { unit: 'tasks at the peak' },
    steals: { unit: 'tasks a run' },
  };
  return {
    description,
    figures,
    contenders: { pilfer: onPilfer(program), [ONE_WORKER]: onPilfer(program, 1), ...onNative(program) },
  };
}
