import test from 'ava';
import { RuntimeClosedError } from 'pilfer';
import { arrive, counter, until } from './fixtures/rendezvous.js';
import * as tasks from './fixtures/tasks.js';
import { runtimeFor, tasksIn, times } from './helpers.js';

const CLOSED = { instanceOf: RuntimeClosedError, code: 'ERR_RUNTIME_CLOSED' };

test('close lets accepted tasks finish, and refuses new ones', async (t) => {
  const runtime = runtimeFor(t, 2);
  const accepted = times(100, () => runtime.spawn(tasks.fib, 5));
  const closed = runtime.close();
  await t.throwsAsync(runtime.spawn(tasks.echo), CLOSED);
  t.deepEqual(await closed, { abandoned: [] });
  t.deepEqual(await Promise.all(accepted), Array(100).fill(5));
  await t.throwsAsync(runtime.spawn(tasks.echo), CLOSED);
  await t.throwsAsync(runtime.ready(), CLOSED);
});

test('close waits for children that nobody awaits, which may still spawn', async (t) => {
  const [runtime, gate, ran] = [runtimeFor(t, 2), counter(), counter()];
  await runtime.spawn(tasks.detach, tasks.meetThenSpawn, gate, 2, tasks.detach, tasks.tick, ran, 3);
  const closed = runtime.close();
  arrive(gate);
  await closed;
  t.true(ran[0] >= 3);
  t.like(runtime.metrics(), { spawned: 4, completed: 4, cancelled: 0 });
});

test('close settles at its timeout, naming and rejecting the tasks that spin, wait or are queued', async (t) => {
  const [runtime, started] = [runtimeFor(t, 1), counter()];
  const rejects = (message, ...call) => t.throwsAsync(runtime.spawn(...call), { ...CLOSED, message });
  const waiting = rejects(/meetAsync/, tasks.meetAsync, started, Infinity);
  await until(started, 1);
  const spinning = rejects(/spin/, tasks.spin, started);
  await until(started, 2);
  const queued = rejects(/echo/, tasks.echo);
  const { abandoned } = await runtime.close({ timeout: 10 });
  await Promise.all([waiting, spinning, queued]);
  t.deepEqual(abandoned.map((label) => label.split(' ')[0]).sort(), ['echo', 'meetAsync', 'spin']);
  t.is(runtime.metrics().cancelled, 3);
});

test('close names a child that was left, though nobody awaits it', async (t) => {
  const [runtime, started] = [runtimeFor(t, 1), counter()];
  await runtime.spawn(tasks.detach, tasks.meetAsync, started, Infinity);
  await until(started, 1);
  const { abandoned } = await runtime.close({ timeout: 10 });
  t.regex(abandoned.join(), /^meetAsync/);
});

test('close settles at its timeout while a module never finishes loading', async (t) => {
  const runtime = runtimeFor(t, 1);
  const rejected = t.throwsAsync(runtime.spawn(tasksIn('never-loads.js').default), CLOSED);
  await runtime.spawn(tasks.echo);
  t.deepEqual(await runtime.close({ timeout: 10 }), { abandoned: ['default (never-loads.js)'] });
  await rejected;
});

test('a task cannot close its own runtime, which carries on', async (t) => {
  const runtime = runtimeFor(t, 1);
  await t.throwsAsync(runtime.spawn(tasks.closeOwnRuntime), { code: 'ERR_CLOSE_FROM_TASK' });
  t.is(await runtime.spawn(tasks.fib, 5), 5);
});

test('closing again is harmless, and a timeout then hurries the first close too', async (t) => {
  const runtime = runtimeFor(t, 1);
  const rejected = t.throwsAsync(runtime.spawn(tasks.meetAsync, counter(), Infinity), CLOSED);
  const [first, second] = await Promise.all([runtime.close(), runtime.close({ timeout: 0 })]);
  t.is(first.abandoned.length, 1);
  t.deepEqual([second, await runtime.close()], [first, first]);
  await rejected;
});

test('disposing of a runtime closes it', async (t) => {
  const runtime = runtimeFor(t, 1);
  await runtime.ready();
  await runtime[Symbol.asyncDispose]();
  await t.throwsAsync(runtime.spawn(tasks.echo), CLOSED);
});

test('a bad option to close is named, and closes nothing', async (t) => {
  const runtime = runtimeFor(t, 1);
  for (const timeout of [-1, NaN, '10']) await t.throwsAsync(runtime.close({ timeout }), { message: /timeout/ });
  await t.throwsAsync(runtime.close({ force: true }), { message: /force/ });
  t.is(await runtime.spawn(tasks.echo, 1), 1);
});
