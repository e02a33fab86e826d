import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { RuntimeClosedError, scope, TimeoutError, tasksFrom } from 'pilfer';
import { consume, remote } from 'pilfer/bullmq';
import { node, printed, runtimeFor, times } from '../runtime/helpers.js';
import { eventually, queueFor, scratchFile, served, test } from './helpers.js';
import { startRedis } from './redis.js';
import * as tasks from './tasks.js';

/** A consumer in a process of its own. `busy` resolves once it is in the middle of a job. */
function consumerProcess(t, { name, connection }, options) {
  const settings = { connection, concurrency: 2, lockDuration: 1000, stalledInterval: 200, ...options };
  const script = fileURLToPath(new URL('consumer.js', import.meta.url));
  const child = spawn(process.execPath, [script, JSON.stringify([name, settings])], { stdio: [0, 'pipe', 2] });
  t.teardown(() => child.kill('SIGKILL'));
  const busy = once(createInterface(child.stdout), 'line');
  return { pid: child.pid, busy, kill: () => child.kill('SIGKILL') && once(child, 'exit') };
}

test('one of two consumer processes is killed in mid-job, and no job is lost', async (t) => {
  const [queue, gate] = [queueFor(t), scratchFile(t)];
  const producer = queue.producer();
  const results = Promise.all(times(40, (index) => producer.spawn(tasks.gated, gate, index)));
  // On a loaded machine the survivor's short locks may lapse too.
  const [victim, survivor] = times(2, () => consumerProcess(t, queue, { maxStalledCount: 100 }));
  await Promise.all([victim.busy, survivor.busy]);
  await victim.kill();
  writeFileSync(gate, '');
  t.deepEqual(
    await results,
    times(40, (value) => ({ value, pid: survivor.pid })),
  );
});

test('a job that has stalled more often than allowed rejects, and says so', async (t) => {
  const queue = queueFor(t);
  const result = queue.producer().spawn(tasks.gated, scratchFile(t), 0);
  const victim = consumerProcess(t, queue);
  await victim.busy;
  await victim.kill();
  queue.consumer({ stalledInterval: 200, maxStalledCount: 0 });
  await t.throwsAsync(result, { code: 'ERR_JOB_FAILED', message: /gated: job stalled/ });
});

test("jobs run on the runtime's workers, within its maxPending", async (t) => {
  const [queue, runtime] = [queueFor(t), runtimeFor(t, 1, { maxPending: 1 })];
  queue.consumer({ runtime, concurrency: 8 });
  const producer = queue.producer();
  const threads = await Promise.all(times(24, () => producer.spawn(tasks.thread)));
  t.deepEqual(new Set(threads), new Set([await runtime.spawn(tasks.thread)]));
});

test('BullMQ retries a failed job, and the last error is the one reported', async (t) => {
  const producer = served(t, { defaultJobOptions: { attempts: 3, removeOnComplete: true, removeOnFail: true } });
  t.is(await producer.spawn(tasks.flaky, scratchFile(t), 3), 3);
  await t.throwsAsync(producer.spawn(tasks.flaky, scratchFile(t), 4), { message: 'attempt 3' });
  await t.throwsAsync(producer.spawn(tasks.flaky, scratchFile(t), 3, 'UnrecoverableError'), { message: 'attempt 1' });
  t.is(await producer.spawn(tasks.flaky, scratchFile(t), 2, 'WaitingError'), 2);
});

test('a collected job is removed, and a failed one is kept to be read', async (t) => {
  const queue = queueFor(t);
  queue.consumer();
  const [producer, plain] = [queue.producer(), queue.plain()];
  await producer.spawn(tasks.echo, 1);
  await t.throwsAsync(producer.spawn(tasks.raise, new Error('for people')));
  await producer.close();
  t.is(await plain.getCompletedCount(), 0);
  t.regex((await plain.getFailed())[0].failedReason, /^for people\n/);
});

test('a consumer whose runtime closes gives its jobs back and stops', async (t) => {
  const [queue, runtime] = [queueFor(t), runtimeFor(t, 1)];
  const producer = queue.producer();
  const consumer = queue.consumer({ runtime, concurrency: 2 });
  const [errors, closed] = [[], new Promise((resolve) => consumer.on('closed', resolve))];
  consumer.on('error', ({ code }) => errors.push(code));
  await runtime.close();
  const results = Promise.all(times(5, (index) => producer.spawn(tasks.echo, index)));
  await closed;
  queue.consumer();
  t.deepEqual(await results, [0, 1, 2, 3, 4]);
  t.deepEqual(errors, ['ERR_RUNTIME_CLOSED']);
});

test('a result arrives although no event does', async (t) => {
  const redis = await startRedis('--rename-command', 'XREAD', '');
  t.teardown(redis.stop);
  const queue = queueFor(t, tasks, redis.connection);
  queue.consumer();
  t.is(await queue.producer({ onError: () => {} }).spawn(tasks.echo, 1), 1);
});

test('a job that somebody removes rejects', async (t) => {
  const queue = queueFor(t);
  const lost = t.throwsAsync(queue.producer().spawn(tasks.echo, 1), { code: 'ERR_JOB_LOST' });
  const plain = queue.plain();
  await (await eventually(async () => (await plain.getWaiting())[0])).remove();
  await lost;
});

test('bound arguments travel, unless the listed task has them already', async (t) => {
  const listed = { list: tasks.list, local: tasks.list.bind(new Blob([])), sized: tasks.echo.bind([7]) };
  const queue = queueFor(t, listed);
  queue.consumer();
  const producer = queue.producer();
  t.deepEqual(await producer.spawn(tasks.list.bind([1]).bind(2), 3), [[1], 2, 3]);
  t.deepEqual(await producer.spawn(listed.sized.with({ priority: 'high' })), [7]);
  await t.throwsAsync(producer.spawn(listed.local), { message: /Task local: result\[0\] cannot/ });
  await t.throwsAsync(producer.spawn(tasks.echo, 1), { code: 'ERR_TASK_NOT_FOUND', message: /echo/ });
});

test('a timeout applies on the consumer', async (t) => {
  const queue = queueFor(t);
  queue.consumer({ runtime: runtimeFor(t, 1) });
  await t.throwsAsync(queue.producer().spawn(tasks.never.with({ timeout: 1 })), { instanceOf: TimeoutError });
});

test('a signal or a scope rejects the spawn, and takes its job out of the queue', async (t) => {
  const queue = queueFor(t);
  const [producer, plain, controller] = [queue.producer(), queue.plain(), new AbortController()];
  const { signal } = controller;
  const spawns = [
    producer.spawn(tasks.echo.with({ signal }), 1),
    scope(() => producer.spawn(tasks.echo, 2), { signal }),
  ];
  await eventually(async () => (await plain.count()) === 2);
  controller.abort(new Error('unwanted'));
  spawns.push(producer.spawn(tasks.echo.with({ signal }), 3));
  await Promise.all(spawns.map((spawned) => t.throwsAsync(spawned, { message: 'unwanted' })));
  await producer.close();
  t.is(await plain.count(), 0);
});

test('close waits for the spawns made, and refuses later ones', async (t) => {
  const producer = served(t);
  const result = producer.spawn(tasks.echo, 1);
  await producer.close();
  t.is(await result, 1);
  await t.throwsAsync(producer.spawn(tasks.echo, 2), { instanceOf: RuntimeClosedError });
});

test("at close's timeout the spawns reject, and their jobs stay", async (t) => {
  const queue = queueFor(t);
  const [producer, plain] = [queue.producer(), queue.plain()];
  const rejected = t.throwsAsync(producer.spawn(tasks.echo, 1), { instanceOf: RuntimeClosedError });
  await eventually(() => plain.count());
  await producer.close({ timeout: 0 });
  await rejected;
  t.is(await plain.count(), 1);
});

for (const state of ['stayed', 'gone away', 'never been there']) {
  test(`a producer closes at its timeout, and its process exits, with a Redis that has ${state}`, async (t) => {
    const redis = await startRedis();
    t.teardown(redis.stop);
    const queue = queueFor(t, tasks, redis.connection);
    if (state === 'never been there') await redis.stop();
    const script = fileURLToPath(new URL('impatient-producer.js', import.meta.url));
    const ended = node(script, JSON.stringify([queue.name, redis.connection]));
    if (state !== 'never been there') {
      const plain = queue.plain();
      await eventually(() => plain.count());
      await plain.close();
    }
    if (state === 'gone away') await redis.stop();
    if (state === 'stayed') ended.child.stdin.end();
    t.deepEqual(await ended, printed('ERR_RUNTIME_CLOSED', 'closed'));
  });
}

test('bad arguments are refused by name', (t) => {
  const { name, connection } = queueFor(t);
  for (const side of [consume, remote]) {
    for (const [args, message] of [
      [['a:b', tasks, { connection }], /queue name/],
      [[name, tasks], /options\.connection/],
      [[name, { plain: () => {} }, { connection }], /at least one task/],
      [[name, tasksFrom(new URL('tasks.js', import.meta.url)), { connection }], /list each task by name/],
      [[name, tasks, { connection, runtime: 1, onError: 1 }], /options\.(runtime|onError)/],
    ]) {
      t.throws(() => side(...args), { code: 'ERR_INVALID_ARG_TYPE', message });
    }
  }
});
