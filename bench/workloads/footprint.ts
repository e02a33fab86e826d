import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { cpuTime, drive } from '../load.js';
import { onPools } from '../pools/index.js';
import type { Pool } from '../pools/pool.js';
import { WORKERS } from '../settings.js';
import { verify, type Workload } from '../workload.js';
import { increments } from './messages.js';

const PENDING = 1_000_000;
const WARM_UP_TASKS = 1000;
const SETTLE_MS = 200;
const IDLE_MS = 1000;

const warmUp = (pool: Pool) => drive(increments(pool), WARM_UP_TASKS, WARM_UP_TASKS);

/** Resident memory counts shared buffers and other threads' heaps, which the heap statistics leave out. */
async function settledMemory(): Promise<number> {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  await sleep(SETTLE_MS);
  return process.memoryUsage.rss();
}

/** Occupies every worker, and returns the function that frees them. */
async function holdWorkers(pool: Pool): Promise<() => void> {
  const flags = Array.from({ length: WORKERS }, () => new Int32Array(new SharedArrayBuffer(4)));
  for (const flag of flags) {
    pool.caller('hold')(flag);
    while (Atomics.load(flag, 0) === 0) await sleep(1);
  }
  return () => {
    for (const flag of flags) {
      Atomics.store(flag, 0, 0);
      Atomics.notify(flag, 0);
    }
  };
}

async function measurePending(pool: Pool) {
  await warmUp(pool);
  const release = await holdWorkers(pool);
  const { send, isCorrect } = increments(pool);
  const promises = new Array<PromiseLike<number> | null>(PENDING).fill(null);
  const before = await settledMemory();
  for (let index = 0; index < PENDING; index++) promises[index] = send(index);
  const after = await settledMemory();
  release();
  verify(((await Promise.all(promises)) as number[]).every(isCorrect));
  return { memory: (after - before) / PENDING };
}

export const pending: Workload = {
  description: 'a million spawns queued behind busy workers',
  figures: { memory: { unit: 'bytes each', better: 'lower', targets: [{ under: 400 }] } },
  contenders: onPools('short', measurePending, ['pilfer']),
};

async function measureIdle(pool: Pool) {
  await warmUp(pool);
  await sleep(SETTLE_MS);
  return { cpu: (100 * (await cpuTime(() => sleep(IDLE_MS)))) / IDLE_MS };
}

export const idle: Workload = {
  description: 'started workers with nothing to do',
  figures: { cpu: { unit: '% of a core', better: 'lower', targets: [{ under: 0.5 }] } },
  contenders: onPools('short', measureIdle, ['pilfer', 'piscina']),
};

export const firstResult: Workload = {
  description: 'from importing the library to the result of one x + 1',
  figures: {
    time: { unit: 'ms', better: 'lower', targets: [{ versus: ['piscina', 'piscina-tuned'], atLeast: 1 / 1.25 }] },
  },
  contenders: onPools('single', async (pool, importedAt) => {
    await drive(increments(pool), 1, 1);
    return { time: performance.now() - importedAt };
  }),
};
