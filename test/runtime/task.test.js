import { threadId } from 'node:worker_threads';
import test from 'ava';
import { spawn, task } from 'pilfer';
import { counter } from './fixtures/rendezvous.js';
import * as tasks from './fixtures/tasks.js';
import { runtimeFor, times } from './helpers.js';

test('spawn runs a task on another thread and returns a native promise', async (t) => {
  const promise = spawn(tasks.thread);
  t.is(Object.getPrototypeOf(promise), Promise.prototype);
  t.not(await promise, threadId);
});

test('each of many spawns gets its own result', async (t) => {
  const results = await Promise.all(times(20_000, (n) => spawn(tasks.add, n, n)));
  t.true(results.every((result, n) => result === 2 * n));
});

test('fn is the plain function, run on the calling thread', (t) => {
  const fn = () => {};
  t.is(task(import.meta, fn).fn, fn);
  t.is(tasks.thread.fn(), threadId);
});

test('bind fixes leading arguments, in order, and leaves the original alone', async (t) => {
  const bound = tasks.list.bind(1).bind({ two: 2 }).bind('three');
  t.deepEqual(await spawn(bound, 4), [1, { two: 2 }, 'three', 4]);
  t.deepEqual(bound.fn(4), [1, { two: 2 }, 'three', 4]);
  t.deepEqual(await spawn(tasks.list, 4), [4]);
});

test('bound arguments are snapshotted at once, and sent once to a worker', async (t) => {
  const runtime = runtimeFor(t, 1);
  const array = [];
  const push = tasks.push.bind(array);
  array.push('too late');
  t.deepEqual([await runtime.spawn(push, 'a'), await runtime.spawn(push, 'b')], [1, 2]);
});

test('a task, bound or not, can be given to another task to spawn', async (t) => {
  t.is(await spawn(tasks.relay, tasks.add, 1, 2), 3);
  t.deepEqual(await spawn(tasks.relay, tasks.list.bind([1]), 2), [[1], 2]);
});

test('spawns nest 100,000 deep on one worker', async (t) => {
  t.is(await runtimeFor(t, 1).spawn(tasks.descend, 100_000), 100_000);
});

test('a tree of spawns gives the same answer on any number of workers', async (t) => {
  for (const workers of [1, 2, 5]) t.is(await runtimeFor(t, workers).spawn(tasks.fib, 20), 6765);
});

test('workers that run at once have the workerIds from zero up', async (t) => {
  const [runtime, arrivals] = [runtimeFor(t, 3), counter()];
  const ids = await Promise.all(times(3, () => runtime.spawn(tasks.meet, arrivals, 3)));
  t.deepEqual(ids.sort(), [0, 1, 2]);
});

test('spawn rejects, and does not throw, when it is not given a task', async (t) => {
  for (const notATask of [() => {}, undefined, null, {}, 'add']) {
    await t.throwsAsync(spawn(notATask), { code: 'ERR_INVALID_ARG_TYPE', message: /task\(import\.meta, fn\)/ });
  }
});

test('task names the argument that is wrong', (t) => {
  t.throws(() => task(() => {}), { instanceOf: TypeError, message: /first argument.*import\.meta/ });
  t.throws(() => task('./relative.js', () => {}), { instanceOf: TypeError, message: /first argument/ });
  t.throws(() => task(import.meta), { instanceOf: TypeError, message: /second argument.*function/ });
});
