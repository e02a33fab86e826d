import test from 'ava';
import { QueueFullError, Strand, spawn } from 'pilfer';
import { arrive, counter, countOf, until } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

/** A one-worker runtime that starts nothing more until `open` is called. */
async function heldRuntime(t, options) {
  const runtime = runtimeFor(t, 1, options);
  const [started, gate] = [counter(), counter()];
  runtime.spawn(tasks.block, started, gate).catch(() => {});
  await until(started, 1);
  return { runtime, open: () => arrive(gate) };
}

test('high runs before normal, and normal before low', async (t) => {
  const { runtime, open } = await heldRuntime(t);
  const order = counter();
  const priorities = ['low', 'normal', 'high', 'low', 'normal', 'high'];
  const places = priorities.map((priority) => runtime.spawn(tasks.mark.with({ priority }), order));
  open();
  t.deepEqual(await Promise.all(places), [5, 3, 1, 6, 4, 2]);
});

for (const [flood, waiting] of [
  ['normal', 'low'],
  ['high', 'low'],
  ['high', 'normal'],
]) {
  test(`endless ${flood} tasks do not starve a ${waiting} one`, async (t) => {
    const { runtime, open } = await heldRuntime(t);
    const gate = counter();
    runtime.spawn(tasks.respawnUntil.with({ priority: flood }), gate, flood);
    const starved = runtime.spawn(tasks.mark.with({ priority: waiting }), gate);
    open();
    t.is(await starved, 1);
  });
}

test('equal keys run on one worker whoever spawns them, and different keys spread out', async (t) => {
  const runtime = runtimeFor(t, 3);
  const homes = new Set();
  for (const key of [...times(12, (index) => index), 'alpha', 'beta']) {
    const where = tasks.where.with({ key });
    const ids = await Promise.all([runtime.spawn(where), ...(await runtime.onEachWorker(tasks.run, where))]);
    t.is(new Set(ids).size, 1);
    homes.add(ids[0]);
  }
  t.is(homes.size, 3);
});

test('tasks with one key interleave at await', async (t) => {
  const runtime = runtimeFor(t, 2);
  const gate = counter();
  const waiter = runtime.spawn(tasks.waitFor.with({ key: 'k' }), counter(), gate);
  await runtime.spawn(tasks.mark.with({ key: 'k' }), gate);
  t.is(await waiter, 'opened');
});

test("tasks of a strand run one at a time, each thread's in the order that it spawned them", async (t) => {
  const runtime = runtimeFor(t, 3);
  const [strand, inside, order] = [new Strand(), counter(), counter()];
  const here = Promise.all(times(200, () => runtime.spawn(tasks.exclusively.with({ strand }), inside, order)));
  const lists = [...(await runtime.onEachWorker(tasks.spawnOnStrand, strand, 200, inside, order)), await here];
  for (const places of lists)
    t.deepEqual(
      places,
      places.toSorted((a, b) => a - b),
    );
  t.is(countOf(order), 800);
});

test('a strand moves on past a failure and a cancellation, but only once the running task has stopped', async (t) => {
  const runtime = runtimeFor(t, 2);
  const [strand, started, stopped, controller] = [new Strand(), counter(), counter(), new AbortController()];
  const doomed = { strand, signal: controller.signal };
  const all = Promise.allSettled([
    runtime.spawn(tasks.fail.with({ strand }), 'first'),
    runtime.spawn(tasks.cleanUpSlowly.with(doomed), started, stopped),
    runtime.spawn(tasks.mark.with(doomed), stopped),
    runtime.spawn(tasks.run.with({ strand }), tasks.mark, stopped),
  ]);
  await until(started, 1);
  controller.abort();
  t.deepEqual(
    (await all).map(({ value }) => value),
    [undefined, undefined, undefined, 2],
  );
});

test('onEachWorker gives one result a worker, in order, whatever maxPending is', async (t) => {
  t.deepEqual(await runtimeFor(t, 3, { maxPending: 1 }).onEachWorker(tasks.where), [0, 1, 2]);
});

test('with({ runtime }) directs a bare spawn', async (t) => {
  const runtime = runtimeFor(t, 1);
  await spawn(tasks.echo.with({ runtime }).bind(1));
  t.is(runtime.metrics().completed, 1);
});

test('a bad option is refused by name', (t) => {
  const bad = { signal: {}, timeout: -1, priority: 'urgent', key: {}, strand: 1, runtime: {}, timout: 1 };
  for (const [name, value] of Object.entries(bad)) {
    t.throws(() => tasks.echo.with({ [name]: value }), { message: new RegExp(`options.${name} `) });
  }
});

test('a task with a signal cannot be an argument', async (t) => {
  const promise = runtimeFor(t, 1).spawn(tasks.run, tasks.echo.with({ signal: new AbortController().signal }));
  await t.throwsAsync(promise, { code: 'ERR_DATA_CLONE', message: /args\[0\].*signal/ });
});

test('a spawn past maxPending is refused, but nested spawns are not bound by it', async (t) => {
  const { runtime, open } = await heldRuntime(t, { maxPending: 2 });
  const accepted = runtime.spawn(tasks.descend, 5, tasks.echo, 'deep');
  await t.throwsAsync(runtime.spawn(tasks.echo, 1), { instanceOf: QueueFullError, message: /maxPending/ });
  open();
  t.is(await accepted, 'deep');
});

test('capacity wakes no more producers than there are slots, and none hangs', async (t) => {
  const runtime = runtimeFor(t, 2, { maxPending: 4 });
  const ran = counter();
  const refusals = [];
  async function produce() {
    for (let left = 500; left > 0; left--) {
      await runtime.capacity();
      runtime.spawn(tasks.mark, ran).catch((error) => refusals.push(error));
    }
  }
  await Promise.all(times(50, produce));
  await runtime.close();
  t.deepEqual([countOf(ran), refusals], [25_000, []]);
});

test('a producer of a million tasks never has more than maxPending outstanding', async (t) => {
  const runtime = runtimeFor(t, 2, { maxPending: 1000 });
  let [outstanding, most] = [0, 0];
  const settled = () => outstanding--;
  for (let index = 0; index < 1_000_000; index++) {
    await runtime.capacity();
    runtime.spawn(tasks.echo, index).then(settled);
    most = Math.max(most, ++outstanding);
  }
  await runtime.close();
  t.true(most <= 1000);
  t.is(runtime.metrics().completed, 1_000_000);
});

test('a slot that its waiter does not use is offered again', async (t) => {
  const runtime = runtimeFor(t, 1, { maxPending: 1 });
  await t.notThrowsAsync(Promise.all(times(3, () => runtime.capacity())));
});

test('a wait for capacity ends with its signal, or when the runtime closes', async (t) => {
  const { runtime, open } = await heldRuntime(t, { maxPending: 1 });
  const controller = new AbortController();
  const [aborted, closed] = [runtime.capacity({ signal: controller.signal }), runtime.capacity()];
  controller.abort(new Error('tired'));
  await t.throwsAsync(aborted, { message: 'tired' });
  runtime.close();
  await t.throwsAsync(closed, { code: 'ERR_RUNTIME_CLOSED' });
  open();
});
