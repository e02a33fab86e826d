import test from 'ava';
import { spawn, tasksFrom, WorkerCrashedError } from 'pilfer';
import { arrive, counter, until } from './fixtures/rendezvous.js';
import * as tasks from './fixtures/tasks.js';
import { fixturePath, program, runtimeFor, times } from './helpers.js';

const CRASHED = { instanceOf: WorkerCrashedError, code: 'ERR_WORKER_CRASHED' };

for (const [how, task, message] of [
  ['calls process.exit', tasks.exit, /exit .*code 7/],
  ['throws from a timer', tasks.throwFromTimer, /throwFromTimer.*mine/],
  ['runs out of memory', tasks.exhaustHeap, /exhaustHeap.*memory/],
]) {
  test(`a task that ${how} rejects with the cause, and its worker is replaced`, async (t) => {
    const runtime = runtimeFor(t, 1, { resourceLimits: { maxOldGenerationSizeMb: 32 } });
    await t.throwsAsync(runtime.spawn(task), { ...CRASHED, message });
    t.is(await runtime.spawn(tasks.fib, 10), 55);
  });
}

test('tasks queued behind a crash still run, once each, but not its children', async (t) => {
  const [runtime, ran] = [runtimeFor(t, 1), counter()];
  const crashed = t.throwsAsync(runtime.spawn(tasks.spawnThenExit, ran, 100), CRASHED);
  await Promise.all([crashed, ...times(100, () => runtime.spawn(tasks.signal, ran))]);
  await runtime.close();
  t.is(ran[0], 100);
});

test('a task suspended on the dead worker rejects too', async (t) => {
  const [runtime, started] = [runtimeFor(t, 1), counter()];
  const bystander = t.throwsAsync(runtime.spawn(tasks.meetAsync, started, Infinity), CRASHED);
  await until(started, 1);
  await Promise.all([bystander, t.throwsAsync(runtime.spawn(tasks.exit), CRASHED)]);
});

test('a task on another worker is untouched, and the runtime returns to full strength', async (t) => {
  const [runtime, arrivals] = [runtimeFor(t, 2), counter()];
  const survivor = runtime.spawn(tasks.meet, arrivals, 3);
  await until(arrivals, 1);
  await t.throwsAsync(runtime.spawn(tasks.exit), CRASHED);
  arrive(arrivals);
  t.not(await runtime.spawn(tasks.meet, arrivals, 3), await survivor);
});

test('a module that kills every worker that imports it is given up on', async (t) => {
  const { status, stdout } = await program(async (path) => {
    await spawn(tasksFrom(path).default).catch(({ code }) => console.log(code));
    console.log(await spawn(tasks.fib, 10));
  }, fixturePath('exits-on-import.js'));
  t.deepEqual({ status, stdout }, { status: 0, stdout: 'ERR_WORKER_CRASHED\n55\n' });
});
