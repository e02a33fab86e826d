import { compute } from './jobs.js';

const PROBE_STEPS = 200_000;
const PROBES = 100;

/**
 * How many steps of `compute` take this long. The speed is measured once and kept in the environment, which sample
 * processes inherit: all contenders in a run then do exactly the same work.
 */
export function stepsFor(ms: number): number {
  process.env.BENCH_STEPS_PER_MS ??= String(measureStepsPerMs());
  return Math.round(ms * Number(process.env.BENCH_STEPS_PER_MS));
}

function measureStepsPerMs(): number {
  const times = Array.from({ length: PROBES }, () => {
    const start = performance.now();
    return { answer: compute(PROBE_STEPS), ms: performance.now() - start };
  });
  return PROBE_STEPS / Math.min(...times.map(({ ms }) => ms));
}
