import { once } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import test from 'ava';
import { transfer, WorkerCrashedError } from 'pilfer';
import { arrive, counter, countOf, until } from '../runtime/fixtures/rendezvous.js';
import { times } from '../runtime/helpers.js';
import { poolFor, preload } from './helpers.js';
import * as tasks from './tasks.js';

test('blocking tasks run at once while every worker is busy', async (t) => {
  const { runtime, run } = poolFor(t);
  const arrivals = counter();
  const busy = runtime.spawn(tasks.meet, arrivals, 4);
  await until(arrivals, 1);
  const threads = await Promise.all([busy, ...times(3, () => run(tasks.meet, arrivals, 4))]);
  t.is(new Set(threads).size, 4);
});

test('tasks past the bound queue in order, and their children never wait behind them', async (t) => {
  const { runtime, run } = poolFor(t, { blocking: { maxThreads: 1 } });
  const arrivals = counter();
  const threads = await Promise.all(times(5, (index) => run(tasks.meet, arrivals, index + 1)));
  t.is(new Set(threads).size, 1);
  t.deepEqual(await Promise.all(times(3, (index) => run(tasks.relay, tasks.echo, index))), [[0], [1], [2]]);
  t.deepEqual(await runtime.spawn(tasks.relay, tasks.echo, 1), [1]);
});

test('each result reaches its own caller while threads are still starting', async (t) => {
  const { run } = poolFor(t, { blocking: { maxThreads: 3 } });
  t.deepEqual(
    await Promise.all(times(500, (index) => run(tasks.echo, index))),
    times(500, (index) => [index]),
  );
});

test('an idle thread retires', async (t) => {
  const { run } = poolFor(t, { blocking: { idleTimeout: 1 } });
  const { port1, port2 } = new MessageChannel();
  const closed = once(
    port1.on('message', () => {}),
    'close',
  );
  await run(tasks.untilRetired, transfer(port2));
  await closed;
  t.deepEqual(await run(tasks.echo), []);
});

test("a thread's death fails its task alone", async (t) => {
  const { run } = poolFor(t, { blocking: { maxThreads: 1 } });
  const [dying, next] = [run(tasks.exit), run(tasks.echo, 1)];
  await t.throwsAsync(dying, { instanceOf: WorkerCrashedError, message: /exit.*code 3/ });
  t.deepEqual(await next, [1]);
});

test('a thread that cannot start fails its task', async (t) => {
  const source = `if (process.argv[1]?.includes('piscina')) throw new Error('no entry')`;
  const { run } = poolFor(t, { execArgv: ['--import', preload(source)] });
  await Promise.all(
    times(2, () => t.throwsAsync(run(tasks.echo), { instanceOf: WorkerCrashedError, message: /no entry/ })),
  );
});

test('close waits for blocking tasks, awaited or not', async (t) => {
  const { runtime, run } = poolFor(t);
  const arrivals = counter();
  await runtime.spawn(tasks.leaveBehind, tasks.leaveBehind, tasks.meet, arrivals, 3);
  const closed = runtime.close();
  await t.throwsAsync(run(tasks.echo), { code: 'ERR_RUNTIME_CLOSED' });
  await until(arrivals, 1);
  arrive(arrivals);
  t.is(arrive(arrivals), 3);
  t.deepEqual(await closed, { abandoned: [] });
  t.like(runtime.metrics(), { spawned: 2, completed: 2 });
});

test('close cuts blocking tasks off at its timeout', async (t) => {
  const { runtime, run } = poolFor(t);
  const beats = counter();
  const cutOff = t.throwsAsync(run(tasks.spin, beats), { code: 'ERR_RUNTIME_CLOSED' });
  await until(beats, 1);
  t.regex((await runtime.close({ timeout: 0 })).abandoned.join(), /^spin/);
  await cutOff;
  await runtime.close();
  const last = countOf(beats);
  await new Promise(setImmediate);
  t.is(countOf(beats), last);
});
