import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Runtime, sharedArray } from 'pilfer';
import { binaryTree, type Costs, simulate } from 'pilfer/lab';
import { median } from '../statistics.js';
import { measureTree } from './measure.js';
import { ROUNDS, VOLLEYS, volley, WAKE_UPS, Word } from './partner.js';

const ACCESSES = 1_000_000;
const STEPS = 20_000;
const LEVELS = 16;
/** Long enough for a thread to be asleep in the kernel. */
const ASLEEP_MS = 0.2;

async function microsecondsEach(count: number, run: (round: number) => unknown): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    await run(round);
    times.push(((performance.now() - start) * 1000) / count);
  }
  return median(times);
}

function accessPlainly(words: Int32Array): void {
  for (let index = 0; index < ACCESSES; index += 2) words[index & 7] = words[(index + 1) & 7];
}

function accessAtomically(words: Int32Array): void {
  for (let index = 0; index < ACCESSES; index += 2) Atomics.compareExchange(words, 0, Atomics.load(words, 0), index);
}

function takeSteps(): Promise<void> {
  return new Promise((resolve) => {
    const resolved = Promise.resolve();
    let left = STEPS;
    const queueStep = () => process.nextTick(step);
    const step = () => (performance.now() > 0 && --left > 0 ? resolved.then(queueStep) : resolve());
    step();
  });
}

function wakeRepeatedly(words: Int32Array): Pick<Costs, 'notify' | 'wake'> {
  const notifies: number[] = [];
  const wakes: number[] = [];
  for (let turn = 0; turn < WAKE_UPS; turn++) {
    while (Atomics.exchange(words, Word.Sleeps, 0) === 0);
    for (const end = performance.now() + ASLEEP_MS; performance.now() < end;);
    const ball = Atomics.load(words, Word.Ball);
    const start = performance.now();
    Atomics.notify(words, Word.Alarm);
    const notified = performance.now();
    while (Atomics.load(words, Word.Ball) === ball);
    wakes.push((performance.now() - notified) * 1000);
    notifies.push((notified - start) * 1000);
  }
  return { notify: median(notifies), wake: median(wakes) };
}

async function withPartner(): Promise<Pick<Costs, 'transfer' | 'park' | 'notify' | 'wake'>> {
  const words = sharedArray(Int32Array, Word.Count);
  const partner = new Worker(new URL('./partner.js', import.meta.url), { workerData: words });
  await once(partner, 'online');
  // A volley is a store and a load on each side, and the model charges a transfer for each of the four.
  const transfer = await microsecondsEach(4 * VOLLEYS, (round) =>
    volley(words, 2 * VOLLEYS * round, 2 * VOLLEYS * (round + 1)),
  );
  const { notify, wake } = wakeRepeatedly(words);
  const [parks] = await once(partner, 'message');
  await partner.terminate();
  return { transfer, park: median(parks), notify, wake };
}

/** Measures this machine. `task` is what a real worker spends on an empty task beyond what the rest explain. */
export async function calibrate(): Promise<Costs> {
  const words = sharedArray(Int32Array, 8);
  const costs = {
    plain: await microsecondsEach(ACCESSES, () => accessPlainly(words)),
    atomic: await microsecondsEach(ACCESSES, () => accessAtomically(words)),
    ...(await withPartner()),
    step: await microsecondsEach(STEPS, takeSteps),
    task: 0,
  };
  await using runtime = new Runtime({ workers: 1 });
  const measured = await measureTree(runtime, LEVELS, 0);
  const { microseconds, tasks } = simulate(binaryTree(LEVELS, 0), { costs });
  return { ...costs, task: Math.max(0, measured - microseconds) / tasks };
}
