import { getEventListeners } from 'node:events';
import { setEnvironmentData } from 'node:worker_threads';
import test from 'ava';
import * as fc from 'fast-check';
import { scope, spawn, TimeoutError, tasksFrom } from 'pilfer';
import { arrive, blockUntil, counter, countOf, until } from '../runtime/fixtures/rendezvous.js';
import { fixture, printed, program, runtimeFor, times } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

const ENDLESS = { sleepForEver: tasks.sleepForEver, spinForEver: tasks.spinForEver };
const reason = Object.assign(new Error('stop'), { code: 'STOP' });

/** Starts a task that runs until it is cancelled, aborts it, and waits for it to stop. */
async function abortWhenStarted(t, workers, makeTask, ...extra) {
  const [started, stopped, controller] = [counter(), counter(), new AbortController()];
  const promise = runtimeFor(t, workers).spawn(
    makeTask.with({ signal: controller.signal }),
    started,
    stopped,
    ...extra,
  );
  await until(started, 1);
  controller.abort(reason);
  await t.throwsAsync(promise, { is: reason });
  await until(stopped, 1);
}

test('a suspended task sees its signal', abortWhenStarted, 1, tasks.sleepForEver);
test('a synchronous loop sees the cancellation and its reason', abortWhenStarted, 1, tasks.spinForEver, 'STOP');
test('yieldNow is cancelled with its task', abortWhenStarted, 1, tasks.yieldForEver);

for (const workers of [1, 3]) {
  for (const leaf of Object.keys(ENDLESS)) {
    const title = `cancellation reaches ${leaf} spawned after awaits, on ${workers} workers`;
    test(title, abortWhenStarted, workers, tasks.descend.bind(6, ENDLESS[leaf]));
    const ownTimeout = tasks.inScope.bind(ENDLESS[leaf].with({ timeout: 60_000 }));
    test(`${title}, through a scope and a timeout`, abortWhenStarted, workers, tasks.descend.bind(2, ownTimeout));
  }
}

test('cancellation reaches a child that has outlived its parent', async (t) => {
  const [started, stopped, controller] = [counter(), counter(), new AbortController()];
  await runtimeFor(t, 2).spawn(tasks.detach.with({ signal: controller.signal }), tasks.sleepForEver, started, stopped);
  await until(started, 1);
  controller.abort();
  await t.notThrowsAsync(until(stopped, 1));
});

test('a queued task never starts, and rejects while the worker is stuck', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [started, gate, ran, controller] = [counter(), counter(), counter(), new AbortController()];
  const blocker = runtime.spawn(tasks.block, started, gate);
  await until(started, 1);
  const { signal } = controller;
  const queued = [{}, { key: 1 }, { priority: 'low' }].map((options) =>
    runtime.spawn(tasks.mark.with({ ...options, signal }), ran),
  );
  controller.abort(reason);
  for (const promise of [...queued, runtime.spawn(tasks.mark.with({ signal }), ran)]) {
    await t.throwsAsync(promise, { is: reason });
  }
  arrive(gate);
  await blocker;
  await runtime.close();
  t.is(countOf(ran), 0);
  t.like(runtime.metrics(), { spawned: 5, completed: 1, failed: 0, cancelled: 4 });
});

test('aborting one of 50 tasks on a worker runs its finally and leaves the other 49', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [started, stopped, gate, controller] = [counter(), counter(), counter(), new AbortController()];
  const victim = runtime.spawn(tasks.sleepForEver.with({ signal: controller.signal }), started, stopped);
  const others = times(49, () => runtime.spawn(tasks.descend, 0, tasks.waitFor, started, gate));
  await until(started, 50);
  controller.abort();
  await t.throwsAsync(victim, { name: 'AbortError', any: true });
  await until(stopped, 1);
  arrive(gate);
  t.deepEqual(await Promise.all(others), Array(49).fill('opened'));
});

test('signal: null shields a nested spawn', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [started, gate, controller] = [counter(), counter(), new AbortController()];
  const shielded = tasks.run.bind(tasks.waitFor).with({ signal: null });
  const parent = runtime.spawn(tasks.run.with({ signal: controller.signal }), shielded, started, gate);
  await until(started, 1);
  controller.abort(reason);
  await t.throwsAsync(parent, { is: reason });
  arrive(gate);
  await runtime.close();
  t.like(runtime.metrics(), { completed: 2, cancelled: 1 });
});

test('chained signals combine', async (t) => {
  const runtime = runtimeFor(t, 1);
  for (const index of [0, 1]) {
    const controllers = times(2, () => new AbortController());
    const both = controllers.reduce((task, { signal }) => task.with({ signal }), tasks.sleepForEver);
    const promise = runtime.spawn(both, counter(), counter());
    controllers[index].abort(reason);
    await t.throwsAsync(promise, { is: reason });
  }
});

test('a task can abort its own child', async (t) => {
  t.is(await runtimeFor(t, 2).spawn(tasks.abortOwnChild, counter(), counter()), 'enough');
});

for (const name of Object.keys(ENDLESS)) {
  test(`a timeout stops ${name} and names it`, async (t) => {
    const stopped = counter();
    const promise = runtimeFor(t, 1).spawn(ENDLESS[name].with({ timeout: 5 }), counter(), stopped);
    await t.throwsAsync(promise, { instanceOf: TimeoutError, code: 'ERR_TIMEOUT', message: new RegExp(name) });
    await until(stopped, 1);
  });

  test(`a timeout stops ${name} below it while the spawner is blocked`, async (t) => {
    const [started, stopped, parentStopped] = times(3, counter);
    const parent = tasks.runThenMark.with({ timeout: 200 });
    const promise = runtimeFor(t, 2).spawn(parent, parentStopped, ENDLESS[name], started, stopped);
    blockUntil(parentStopped, 1);
    blockUntil(stopped, countOf(started));
    await t.throwsAsync(promise, { instanceOf: TimeoutError });
  });
}

test('a timeout rejects while its task holds the worker', async (t) => {
  const gate = counter();
  await t.throwsAsync(runtimeFor(t, 1).spawn(tasks.block.with({ timeout: 5 }), counter(), gate), {
    name: 'TimeoutError',
  });
  arrive(gate);
});

test('a timeout counts neither time in the queue nor time before the result is collected', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [started, gate, ran] = [counter(), counter(), counter()];
  const outlast = () => Atomics.wait(counter(), 0, 0, 300);
  runtime.spawn(tasks.block, started, gate);
  await until(started, 1);
  const promise = runtime.spawn(tasks.mark.with({ timeout: 200 }), ran);
  outlast();
  await new Promise((resolve) => setTimeout(resolve));
  arrive(gate);
  blockUntil(ran, 1);
  outlast();
  t.is(await promise, 1);
});

test('one signal shared by 100,000 spawns gets one listener', async (t) => {
  const runtime = runtimeFor(t, 2);
  const { signal } = new AbortController();
  const promises = times(100_000, (index) => runtime.spawn(tasks.echo.with({ signal }), index));
  t.is(getEventListeners(signal, 'abort').length, 1);
  t.true((await Promise.all(promises)).every((result, index) => result === index));
});

test('cancelled siblings cause no unhandled rejection, and a long timeout does not hold the process', async (t) => {
  const ended = await program(async () => {
    const controller = new AbortController();
    const fib = tasks.fib.with({ signal: controller.signal });
    console.log(await spawn(fib.with({ timeout: 1e6 }), 15));
    const [first] = [spawn(fib, 50), spawn(fib, 50)];
    setTimeout(() => controller.abort('enough'), 20);
    console.log(await first.catch((why) => why));
  });
  t.deepEqual(ended, printed(610, 'enough'));
});

test("a worker's death does not leave a scope waiting for it", async (t) => {
  const runtime = runtimeFor(t, 1);
  const ended = scope((s) => s.spawn(tasks.spawnThenDie.with({ runtime }), counter(), counter()));
  await t.throwsAsync(ended, { code: 'ERR_WORKER_CRASHED' });
  t.deepEqual(await runtime.close(), { abandoned: [] });
});

test('whatever the tree and the moment of the abort, a scope ends with nothing running or held', async (t) => {
  const runtime = runtimeFor(t, 3);
  const how = fc.constantFrom('join', 'join', 'yield', 'scope', 'detach', 'timeout', 'throw');
  const plan = (depth) =>
    fc.record({ how, children: depth === 0 ? fc.constant([]) : fc.array(plan(depth - 1), { maxLength: 3 }) });
  const property = fc.property(plan(5), fc.nat(12), async (root, turns) => {
    const live = counter();
    await scope(async (s) => {
      s.spawn(tasks.tree.with({ runtime }), root, live);
      for (let turn = 0; turn < turns * 10; turn++) await new Promise(setImmediate);
      s.cancel();
    }).catch((error) => t.regex(error.message, /planned|timed out/));
    return countOf(live) === 0;
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
  t.deepEqual(await runtime.close(), { abandoned: [] });
  const { spawned, completed, failed, cancelled } = runtime.metrics();
  t.true(completed > 0 && cancelled > 0);
  t.is(completed + failed + cancelled, spawned);
});

test("a timeout counts neither a cold runtime's start nor the loading of the task's module", async (t) => {
  const [url, arrivals] = [fixture('slow-to-load.js').href, counter()];
  setEnvironmentData(url, { arrivals, count: 2 });
  const promise = runtimeFor(t, 1).spawn(tasksFrom(url).default.with({ timeout: 1000 }));
  await until(arrivals, 1);
  await new Promise((resolve) => setTimeout(resolve, 1100));
  arrive(arrivals);
  t.is(await promise, 0);
});
