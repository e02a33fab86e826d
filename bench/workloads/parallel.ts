import { stepsFor } from '../calibration.js';
import { compute } from '../jobs.js';
import { timed } from '../load.js';
import { JOBS_URL, type Jobs } from '../pools/pool.js';
import { RUNTIME, WORKERS } from '../settings.js';
import { median } from '../statistics.js';
import { type Outcome, verify, type Workload } from '../workload.js';

const ITEMS = 1_000_000;
const RUNS = 3;

async function medianTime(run: () => unknown, divisor = 1): Promise<Outcome> {
  await run();
  const times: number[] = [];
  while (times.length < RUNS) times.push(await timed(run));
  return { sample: { time: median(times) / divisor } };
}

async function loadPilfer(): Promise<typeof import('pilfer')> {
  const pilfer = await import('pilfer');
  pilfer.configure(RUNTIME);
  return pilfer;
}

function timeMap(map: (items: number[]) => number[] | Promise<number[]>): Promise<Outcome> {
  const items = new Array<number>(ITEMS).fill(stepsFor(0.001));
  const answer = compute(items[0]);
  return medianTime(async () => {
    const results = await map(items);
    verify(results.length === ITEMS && results.every((result) => result === answer));
  });
}

export const parallelMap: Workload = {
  description: 'parallel.map over a million items of 1 µs',
  figures: { time: { unit: 'ms', better: 'lower', targets: [{ versus: ['loop'], atLeast: 1.5 }] } },
  contenders: {
    async pilfer() {
      const { parallel, tasksFrom } = await loadPilfer();
      const jobs = tasksFrom<Jobs>(JOBS_URL);
      return timeMap((items) => parallel.map(items, jobs.compute));
    },
    loop: () => timeMap((items) => items.map((steps) => compute(steps))),
  },
};

function mandelbrotRows(width: number, height: number, isParallel: boolean): () => Promise<Outcome> {
  return async () => {
    const { parallel, sharedArray } = await loadPilfer();
    const { mandelbrot } = await import('./parallel-tasks.js');
    const pixels = sharedArray(Uint16Array, width * height);
    const serial = () => [mandelbrot.fn(0, height, pixels, width)];
    const [answer] = serial();
    const render = isParallel ? () => parallel.range(0, height, mandelbrot, pixels, width) : serial;
    const run = async () => verify((await render()).reduce((sum, total) => sum + total) === answer);
    return medianTime(run, isParallel ? 1 : WORKERS);
  };
}

export function parallelRange(width: number, height: number): Workload {
  return {
    description: `parallel.range over the rows of a ${width} by ${height} Mandelbrot set, a skewed load`,
    figures: { time: { unit: 'ms', better: 'lower', targets: [{ versus: ['ideal'], atLeast: 0.9 }] } },
    contenders: { pilfer: mandelbrotRows(width, height, true), ideal: mandelbrotRows(width, height, false) },
  };
}
