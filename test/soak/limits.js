/** Runs each load at a usual size and at ten times that, and then goes past the limits. */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { Runtime } from 'pilfer';
import { add, descend, echo } from '../runtime/fixtures/tasks.js';
import { times } from '../runtime/helpers.js';
import { HANG_MS } from './gauges.js';

const LOADS = {
  'payload bytes': [2 ** 24, async (runtime, size) => (await runtime.spawn(echo, Buffer.alloc(size, 1))).length],
  'payload objects': [
    1e5,
    async (runtime, size) =>
      (
        await runtime.spawn(
          echo,
          times(size, (id) => ({ id })),
        )
      ).length,
  ],
  'nested spawns': [5e4, (runtime, size) => runtime.spawn(descend, size)],
  'pending tasks': [
    1e5,
    async (runtime, size) => (await Promise.all(times(size, () => runtime.spawn(add, 1, 2)))).length,
  ],
  workers: [4, async (_, workers) => (await new Runtime({ workers }).onEachWorker(echo)).length],
};

const EXCESSES = {
  'a 2 GiB buffer': (runtime) => runtime.spawn(echo, Buffer.allocUnsafe(2 ** 31)),
  '10 GiB of strings': (runtime) => runtime.spawn(echo, Array(10_240).fill('x'.repeat(2 ** 20))),
  'a million levels': (runtime) =>
    runtime.spawn(
      echo,
      times(1e6, () => 0).reduce((inner) => [inner]),
    ),
  'endless recursion': (runtime) => runtime.spawn(descend, 1e9),
  async 'endless spawning'(runtime) {
    const onResult = () => {};
    let refusal;
    const onError = (error) => (refusal = error);
    // Awaiting lets refusals through, but no results, which need a turn of the event loop.
    while (refusal === undefined) await void runtime.spawn(add, 1, 2).then(onResult, onError);
    while (runtime.metrics().completed < runtime.metrics().spawned) await new Promise(setImmediate);
    throw refusal;
  },
  '257 workers': async () => new Runtime({ workers: 257 }),
};

/** A limit on the whole process, which the kernel enforces. */
const CAPPED = ['prlimit', `--data=${3 * 2 ** 30}`, process.execPath];
const CAP_EXCESSES = {
  'endless spawning, capped': EXCESSES['endless spawning'],
  'endless recursion, capped': EXCESSES['endless recursion'],
  'a buffer that fits only once': (runtime) => runtime.spawn(echo, Buffer.alloc(700 * 2 ** 20, 1)),
  'a second runtime': () => new Runtime({ workers: 1 }).spawn(echo),
};

/** Prints what one case took. It has a process to itself, so that the peak of memory is its own. */
export async function runCase(name, size) {
  const runtime = new Runtime({ workers: 2 });
  await runtime.onEachWorker(echo);
  const [started, before] = [performance.now(), process.memoryUsage.rss()];
  const excess = EXCESSES[name] ?? CAP_EXCESSES[name];
  const outcome = name in LOADS ? await LOADS[name][1](runtime, size) : await excess(runtime).catch((e) => e);
  const ms = Math.round(performance.now() - started);
  const megabytes = Math.round((process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20);
  if (name in LOADS) assert.equal(outcome, size);
  else assert.match(outcome.code, /ERR_(DATA_CLONE|QUEUE_FULL|OUT_OF_RANGE|MEMORY_ALLOCATION_FAILED)/, outcome.stack);
  assert.equal(await runtime.spawn(descend, 100), 100);
  console.log(`${name}: ${outcome.message ?? size}; ${ms} ms, ${megabytes} MiB`);
}

export async function limits(_random, { heap = 256 }) {
  const cases = [
    ...Object.entries(LOADS).flatMap(([name, [size]]) =>
      [size, size * 10].map((size) => [[process.execPath], name, size]),
    ),
    ...Object.keys(EXCESSES).map((name) => [[process.execPath, `--max-old-space-size=${heap}`], name]),
    ...Object.keys(CAP_EXCESSES).map((name) => [CAPPED, name]),
  ];
  for (const [[command, ...flags], ...args] of cases) {
    const source = `(await import(${JSON.stringify(import.meta.url)})).runCase(...${JSON.stringify(args)})`;
    execFileSync(command, [...flags, '--input-type=module', '--eval', source], {
      stdio: 'inherit',
      timeout: HANG_MS,
    });
  }
}
