import test from 'ava';
import { counter, countOf } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, tasksIn, times } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

test('a task-local follows nested spawns across threads and awaits, and reaches no other task', async (t) => {
  const runtime = runtimeFor(t, 2);
  const read = () => runtime.spawn(tasks.descend, 3, tasks.readLocal);
  const values = times(60, (index) => (index % 3 === 0 ? undefined : { index }));
  t.deepEqual(await Promise.all(values.map((value) => (value ? tasks.requestId.run(value, read) : read()))), values);
});

test('a task-local set in a task reaches its children and not the next task on that worker', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [inner, next] = await Promise.all([runtime.spawn(tasks.withLocal, 'inner'), runtime.spawn(tasks.readLocal)]);
  t.deepEqual([inner, next], ['inner', undefined]);
});

test('a task-local leaves the arguments as they were', async (t) => {
  const runtime = runtimeFor(t, 1);
  const { default: identity } = tasksIn('../../futures/arguments.js');
  t.deepEqual(await tasks.requestId.run('id', () => runtime.spawn(identity.bind({ a: 1 }, 2), 3)), [{ a: 1 }, 2, 3]);
});

test('a worker-local is made once on each worker that uses it, and disposed of at close', async (t) => {
  const runtime = runtimeFor(t, 3);
  const log = { made: counter(), disposed: counter() };
  const first = await runtime.onEachWorker(tasks.useResource, log);
  t.deepEqual(await runtime.onEachWorker(tasks.useResource, log), first);
  t.deepEqual([countOf(log.made), countOf(log.disposed)], [3, 0]);
  await runtime.close();
  t.is(countOf(log.disposed), 3);
});

test('a worker-local that could not be made is tried again', async (t) => {
  const runtime = runtimeFor(t, 1);
  await t.throwsAsync(runtime.spawn(tasks.useFlaky), { message: 'first attempt' });
  t.deepEqual([await runtime.spawn(tasks.useFlaky), await runtime.spawn(tasks.useFlaky)], [2, 2]);
});

test("yieldNow lets the worker's queued tasks run", async (t) => {
  t.is(await runtimeFor(t, 1).spawn(tasks.yieldToChild, counter()), 1);
});
