import { median } from './statistics.js';
import { verify } from './workload.js';

const WARM_UP_MS = 900;
const WARM_UP_BATCH_MS = 50;
const MEASURED_MS = 500;

export interface Exchange<Result> {
  send(index: number): PromiseLike<Result>;
  isCorrect(result: Result, index: number): boolean;
}

export async function timed(run: () => unknown): Promise<number> {
  const start = performance.now();
  await run();
  return performance.now() - start;
}

/**
 * Items a second, once warm. Each batch is sized from the rate of the one before, so nothing reads the clock for each
 * item, and nothing relies on a timer that a busy microtask queue would starve.
 */
export async function rate(
  runBatch: (count: number) => unknown,
  multiple = 1,
  { warmUpMs = WARM_UP_MS, measuredMs = MEASURED_MS } = {},
): Promise<number> {
  const perMs = async (wanted: number) => {
    const count = Math.ceil(wanted / multiple) * multiple;
    return count / (await timed(() => runBatch(count)));
  };
  let estimate = await perMs(1);
  const warmAt = performance.now() + warmUpMs;
  while (performance.now() < warmAt) estimate = await perMs(estimate * WARM_UP_BATCH_MS);
  return 1000 * (await perMs(estimate * measuredMs));
}

/** Makes `count` exchanges, starting another whenever one of the `inFlight` ends. */
export async function drive<Result>(exchange: Exchange<Result>, inFlight: number, count: number): Promise<void> {
  let next = 0;
  const lane = async () => {
    while (next < count) {
      const index = next++;
      verify(exchange.isCorrect(await exchange.send(index), index));
    }
  };
  await Promise.all(Array.from({ length: inFlight }, lane));
}

/** Exchanges a second. */
export function throughput<Result>(exchange: Exchange<Result>, inFlight: number): Promise<number> {
  return rate((count) => drive(exchange, inFlight, count), inFlight);
}

/** The median microseconds of one exchange at a time, once warm. */
export async function latency<Result>(exchange: Exchange<Result>): Promise<number> {
  await drive(exchange, 1, 1);
  await timeEach(exchange, WARM_UP_MS);
  return 1000 * median(await timeEach(exchange, MEASURED_MS));
}

async function timeEach<Result>(exchange: Exchange<Result>, ms: number): Promise<number[]> {
  const times: number[] = [];
  let before = performance.now();
  for (let index = 0, end = before + ms; before < end; index++) {
    verify(exchange.isCorrect(await exchange.send(index), index));
    const after = performance.now();
    times.push(after - before);
    before = after;
  }
  return times;
}

/** The CPU milliseconds that all of this process's threads use while `run` lasts. */
export async function cpuTime(run: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await run();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
