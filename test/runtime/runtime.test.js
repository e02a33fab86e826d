import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import test from 'ava';
import { configure, defaultRuntime, Runtime, spawn } from 'pilfer';
import * as library from './fixtures/library.js';
import { arrive, counter, until } from './fixtures/rendezvous.js';
import * as tasks from './fixtures/tasks.js';
import { fixture, printed, program, runtimeFor, times } from './helpers.js';

test('threads start at ready, and not before', async (t) => {
  const result = await program(async () => {
    let threads = 0;
    process.on('worker', () => threads++);
    const runtime = new Runtime({ workers: 2 });
    runtime.metrics();
    await new Promise(setImmediate);
    console.log(threads);
    await Promise.all([runtime.ready(), runtime.ready()]);
    console.log(threads);
  });
  t.deepEqual(result, printed(0, 2));
});

test('runtimes have separate threads, and a nested spawn stays in its own', async (t) => {
  const [first, second] = [runtimeFor(t, 1), runtimeFor(t, 1)];
  const thread = await first.spawn(tasks.thread);
  t.not(await second.spawn(tasks.thread), thread);
  t.is(await first.spawn(tasks.relay, tasks.thread), thread);
});

test('env, execArgv and resourceLimits reach the workers', async (t) => {
  const options = { env: { ONLY: 'this' }, execArgv: ['--no-deprecation'], resourceLimits: { stackSizeMb: 2 } };
  t.like(await runtimeFor(t, 1, options).spawn(tasks.settings), options);
});

test('workers that cannot start reject ready and spawn with the reason', async (t) => {
  const runtime = runtimeFor(t, 1, { execArgv: ['--no-such-flag'] });
  await t.throwsAsync(runtime.ready(), { message: /--no-such-flag/ });
  await t.throwsAsync(runtime.spawn(tasks.echo), { message: /--no-such-flag/ });
});

test('the metrics of an unused runtime are zero', (t) => {
  const worker = { tasksRun: 0, steals: 0, parks: 0, busyMs: 0, localQueueDepth: 0, suspended: 0 };
  const totals = { spawned: 0, completed: 0, failed: 0, cancelled: 0, globalQueueDepth: 0 };
  const none = { count: 0, meanMs: 0, p50Ms: 0, p90Ms: 0, p99Ms: 0, maxMs: 0, buckets: [] };
  t.deepEqual(new Runtime({ workers: 2 }).metrics(), {
    ...totals,
    queueWait: none,
    runTime: none,
    workers: [worker, worker],
  });
});

test('metrics count every spawn, nested and failed ones too, and outlast close', async (t) => {
  const runtime = runtimeFor(t, 2);
  await runtime.spawn(tasks.descend, 99);
  await t.throwsAsync(runtime.spawn(tasks.fail, 'error'));
  const totals = { spawned: 101, completed: 100, failed: 1, cancelled: 0, globalQueueDepth: 0 };
  t.like(runtime.metrics(), totals);
  await runtime.close();
  t.like(runtime.metrics(), totals);
  const [a, b] = runtime.metrics().workers;
  t.is(a.tasksRun + b.tasksRun, 101);
  t.true(a.busyMs + b.busyMs > 0);
});

test('metrics show what is queued and what is suspended', async (t) => {
  const [runtime, arrivals] = [runtimeFor(t, 1), counter()];
  const pending = [runtime.spawn(tasks.meetAsync, arrivals, 3)];
  await until(arrivals, 1);
  pending.push(runtime.spawn(tasks.meet, arrivals, 3));
  await until(arrivals, 2);
  pending.push(...times(5, () => runtime.spawn(tasks.echo)));
  t.like(runtime.metrics(), { globalQueueDepth: 5, workers: [{ suspended: 1, localQueueDepth: 0 }] });
  arrive(arrivals);
  await Promise.all(pending);
  t.like(runtime.metrics(), { globalQueueDepth: 0, workers: [{ suspended: 0 }] });
});

test('configure sets up the runtime that a bare spawn uses, until it has started', async (t) => {
  t.throws(() => configure({ workers: 0 }), { message: /workers/ });
  configure({ workers: 3 });
  await spawn(tasks.echo);
  t.is(defaultRuntime(), defaultRuntime());
  t.is(defaultRuntime().metrics().spawned, 1);
  t.is(defaultRuntime().metrics().workers.length, 3);
  t.throws(() => configure({ workers: 1 }), { code: 'ERR_ALREADY_STARTED' });
});

test("on a worker, configure does nothing and defaultRuntime is that worker's runtime", async (t) => {
  t.is(await runtimeFor(t, 1).spawn(tasks.reconfigure, { workers: 7 }), 1);
});

test("runtimes work on a user's own Worker, which then exits by itself", async (t) => {
  const worker = new Worker(fixture('user-worker.js'));
  t.deepEqual(await Promise.all([once(worker, 'message'), once(worker, 'exit')]), [[[55, 89]], [0]]);
});

test("a Runtime at a task module's top level starts no threads from a worker", async (t) => {
  t.teardown(() => library.runtime.close());
  for (const runtime of [runtimeFor(t, 1), library.runtime]) {
    t.is(await runtime.spawn(library.threadInLibraryRuntime), await runtime.spawn(tasks.thread));
  }
});

test('a Runtime made and closed by a task uses the workers already there', async (t) => {
  const runtime = runtimeFor(t, 1);
  t.is(await runtime.spawn(tasks.threadInNewRuntime), await runtime.spawn(tasks.thread));
});

test('closing such a Runtime early leaves no timer on the worker', async (t) => {
  t.is(await runtimeFor(t, 1).spawn(tasks.timersLeftByClose), 0);
});
