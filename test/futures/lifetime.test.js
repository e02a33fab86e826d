import { getEventListeners } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import test from 'ava';
import { scope, stream } from 'pilfer';
import { arrive, counter, countOf, until } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import * as lifetime from './lifetime-tasks.js';
import * as tasks from './tasks.js';

const reason = new Error('stop');
const LINKS = 4000;

test("a handler of a scope's last child can spawn into it", async (t) => {
  const [mark, ran] = [tasks.mark.with({ runtime: runtimeFor(t, 1) }), counter()];
  let second;
  await scope((s) => {
    second = s.spawn(mark, ran).then(() => s.spawn(mark, ran));
    second.catch(() => {});
  });
  t.is(countOf(ran), 2);
  t.is(await second, 2);
});

test('a stream that is dropped part-way holds its scope only while its task runs', async (t) => {
  const countTo = tasks.countTo.with({ runtime: runtimeFor(t, 1) });
  await scope(() => stream(countTo, 3).next());
  const stopped = counter();
  await scope(async (s) => {
    await stream(countTo, Infinity, undefined, stopped).next();
    s.cancel();
  });
  t.is(countOf(stopped), 1);
});

test('signal: null shields a stream', async (t) => {
  const shielded = tasks.countTo.with({ runtime: runtimeFor(t, 1), signal: null });
  let last;
  await scope(async (s) => {
    s.cancel();
    for await (const { number } of stream(shielded, 40)) last = number;
  });
  t.is(last, 40);
});

test('a runtime closes after a scope that outlived its task ends on a parked worker', async (t) => {
  const [runtime, gate] = [runtimeFor(t, 1), counter()];
  await runtime.spawn(lifetime.leaveScopeOpen, gate);
  const { parks } = runtime.metrics().workers[0];
  await runtime.spawn(tasks.echo);
  while (runtime.metrics().workers[0].parks === parks) await turn();
  arrive(gate);
  t.deepEqual(await runtime.close(), { abandoned: [] });
});

test('a long chain of timeouts ends', async (t) => {
  const runtime = runtimeFor(t, 1, { resourceLimits: { stackSizeMb: 0.5 } });
  const [started, stopped, gate] = times(3, counter);
  await scope(async (s) => {
    s.spawn(lifetime.chain.with({ runtime }), LINKS, started, stopped, gate);
    await until(started, 1);
    arrive(gate);
  });
  await runtime.close();
  t.like(runtime.metrics(), { completed: LINKS + 1 });
});

test('cancellation reaches the end of a long chain of timeouts', async (t) => {
  const runtime = runtimeFor(t, 1, { resourceLimits: { stackSizeMb: 0.5 } });
  const [started, stopped] = times(2, counter);
  await scope(async (s) => {
    s.spawn(lifetime.chain.with({ runtime }), LINKS, started, stopped);
    await until(started, 1);
    s.cancel();
  });
  t.is(countOf(stopped), 1);
});

test('a spawn whose arguments abort it rejects while the worker is stuck', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [started, gate, controller] = [counter(), counter(), new AbortController()];
  const blocker = runtime.spawn(tasks.block, started, gate);
  await until(started, 1);
  const argument = {
    get value() {
      return controller.abort(reason);
    },
  };
  await t.throwsAsync(runtime.spawn(tasks.echo.with({ signal: controller.signal }), argument), { is: reason });
  arrive(gate);
  await blocker;
});

test('a signal has no listener once nothing runs under it, and still cancels what comes later', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [started, controller] = [counter(), new AbortController()];
  const { signal } = controller;
  const sleeper = tasks.sleepForEver.with({ signal });
  await scope((s) => s.spawn(tasks.echo.with({ runtime, signal })), { signal });
  t.is(getEventListeners(signal, 'abort').length, 0);
  const promise = runtime.spawn(sleeper, started, counter());
  await until(started, 1);
  controller.abort(reason);
  await t.throwsAsync(promise, { is: reason });
});

test('listeners that tasks leave on their signals do not pile up under a shared one', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [started, gate, { signal }] = [counter(), counter(), new AbortController()];
  const longLived = runtime.spawn(tasks.waitFor.with({ signal }), started, gate);
  await until(started, 1);
  const counts = await Promise.all(times(3, () => runtime.spawn(lifetime.leaveListener.with({ signal }))));
  t.deepEqual(counts, [1, 1, 1]);
  arrive(gate);
  await longLived;
});

test("a task-local's enterWith does not reach the worker's next task", async (t) => {
  const runtime = runtimeFor(t, 1);
  const seen = await Promise.all(times(50, (index) => runtime.spawn(lifetime.replaceUser, index)));
  t.deepEqual(seen, Array(50).fill(undefined));
});

test('the end of an onEachWorker task makes no room under maxPending', async (t) => {
  const runtime = runtimeFor(t, 1, { maxPending: 1 });
  const gate = counter();
  const first = runtime.spawn(tasks.waitFor, counter(), gate);
  const second = runtime.capacity().then(() => runtime.spawn(tasks.echo, 2));
  second.catch(() => {});
  await runtime.onEachWorker(tasks.echo);
  arrive(gate);
  t.deepEqual(await Promise.all([first, second]), ['opened', 2]);
});

test('a thenable that a task returns runs with its task-locals', async (t) => {
  t.is(await lifetime.user.run('ada', () => runtimeFor(t, 1).spawn(lifetime.userInThenable)), 'ada');
});

test('a workerLocal is made without the task-locals of the task that asks first', async (t) => {
  t.is(await lifetime.user.run('ada', () => runtimeFor(t, 1).spawn(lifetime.userOfResource)), undefined);
});

test('a runtime closes whatever task-locals it was started with', async (t) => {
  const runtime = runtimeFor(t, 1);
  await lifetime.user.run({ uncopyable() {} }, () => runtime.ready());
  await runtime.spawn(lifetime.userOfResource);
  t.deepEqual(await runtime.close(), { abandoned: [] });
});
