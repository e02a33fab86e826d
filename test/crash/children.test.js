import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { Channel, Strand, sharedArray, WorkerCrashedError } from 'pilfer';
import { HeapPages } from '../../dist/runtime/arena.js';
import { arrive, counter, countOf, GIVE_UP_MS, until } from '../runtime/fixtures/rendezvous.js';
import { echo, exit, signal } from '../runtime/fixtures/tasks.js';
import { runtimeFor } from '../runtime/helpers.js';
import * as lasting from './lasting-channel.js';
import * as tasks from './tasks.js';

const CRASHED = { instanceOf: WorkerCrashedError };
const open = () => sharedArray(Int32Array, [1]);

for (const [how, child] of Object.entries(tasks.children)) {
  for (const [which, options] of [
    ['', () => ({})],
    [", under a signal that its parent's death does not abort,", () => ({ signal: new AbortController().signal })],
  ]) {
    test(`a running child that ${how}${which} is cancelled`, async (t) => {
      const [runtime, stopped] = [runtimeFor(t, 2), counter()];
      const args = how.includes('channel') || how.includes('child') ? [stopped, new Channel(1)] : [stopped];
      const parent = tasks.spawnAwayThenExit.with(options());
      await t.throwsAsync(runtime.spawn(parent, child, counter(), open(), ...args), CRASHED);
      await runtime.close();
      t.is(countOf(stopped), 1);
    });
  }
}

const onBound = tasks.waitOnBound.bind(new Channel(1));
for (const [what, child, ...args] of [
  ['a shared channel', lasting.waits],
  ['its own child, which waits on a shared channel,', lasting.delegates],
  ['a bound channel', onBound],
  ['its own child, which was given to it with a channel bound,', tasks.delegate, onBound],
]) {
  test(`a running child that waits on ${what} is cancelled`, async (t) => {
    const [runtime, stopped] = [runtimeFor(t, 2), counter()];
    // From now on the bound channel is no news to any worker.
    await runtime.onEachWorker(onBound);
    const parent = runtime.spawn(tasks.spawnAwayThenExit, child, counter(), open(), stopped, ...args);
    await t.throwsAsync(parent, CRASHED);
    t.deepEqual(await runtime.close({ timeout: GIVE_UP_MS }), { abandoned: [] });
    t.is(countOf(stopped), 1);
  });
}

test('a queued child never starts, and counts as cancelled', async (t) => {
  const [runtime, ran] = [runtimeFor(t, 1), counter()];
  await t.throwsAsync(runtime.spawn(tasks.spawnThenExit, signal, ran), CRASHED);
  await runtime.spawn(echo);
  t.like(runtime.metrics(), { spawned: 3, completed: 1, failed: 1, cancelled: 1 });
  await runtime.close();
  t.is(countOf(ran), 0);
});

test('a shielded child runs, with the shared buffer that its dead spawner lent it', async (t) => {
  const [runtime, ran] = [runtimeFor(t, 1), counter()];
  await t.throwsAsync(runtime.spawn(tasks.spawnThenExit, signal.with({ signal: null }), ran), CRASHED);
  await runtime.close();
  t.is(countOf(ran), 1);
});

test('a strand moves on when the task that holds it dies', async (t) => {
  const [runtime, strand] = [runtimeFor(t, 1), new Strand()];
  const [dying, next] = [runtime.spawn(exit.with({ strand })), runtime.spawn(echo.with({ strand }), 'next')];
  await t.throwsAsync(dying, CRASHED);
  t.is(await next, 'next');
});

test("a strand moves on from a dead spawner's task, but not while that is running", async (t) => {
  const [runtime, strand, inside, gate] = [runtimeFor(t, 2), new Strand(), counter(), counter()];
  const [started, death] = [counter(), counter()];
  const parent = runtime.spawn(tasks.spawnAwayThenExit, tasks.occupy.with({ strand }), started, death, inside, gate);
  await until(started, 1);
  const next = runtime.spawn(tasks.read.with({ strand }), inside);
  arrive(death);
  await t.throwsAsync(parent, CRASHED);
  await runtime.onEachWorker(echo);
  arrive(gate);
  t.is(await next, 0);
});

test('pages of the heap that a dead worker stranded come back', async (t) => {
  const runtime = runtimeFor(t, 1);
  await t.throwsAsync(runtime.spawn(tasks.exitInAllocation), CRASHED);
  const { arena } = runtime.start().spawner;
  const taken = () => arena.memory.words.subarray(arena.pageTable, arena.pageTable + HeapPages.Count).filter(Boolean);
  // The host has one chunk, of four pages, for the cause of the crash.
  while (taken().length > 4) await setTimeout(1, await runtime.spawn(echo));
  t.is(taken().length, 4);
});

test('replacements take no more of the memory that is never freed', async (t) => {
  const runtime = runtimeFor(t, 1);
  const { memory, layout } = runtime.start().spawner.arena;
  const used = [];
  while (used.length < 4) {
    await t.throwsAsync(runtime.spawn(tasks.spawnThenExit, echo), CRASHED);
    await runtime.onEachWorker(echo);
    used.push(memory.load(layout.permanent.used));
  }
  t.is(used[3], used[1]);
});

test('a channel bound within a bound task is noticed, though the thread that binds it has never seen it', async (t) => {
  const runtime = runtimeFor(t, 1);
  t.true(await runtime.spawn(tasks.rebindsChannel, onBound));
  t.false(await runtime.spawn(tasks.rebindsChannel, tasks.waitOnBound.bind([1, 2, 3])));
});
