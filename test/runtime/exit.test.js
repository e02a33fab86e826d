import test from 'ava';
import { Runtime, spawn } from 'pilfer';
import { counter, until } from './fixtures/rendezvous.js';
import * as tasks from './fixtures/tasks.js';
import { printed, program } from './helpers.js';

test('a script whose only work is one slow task prints its result and exits by itself', async (t) => {
  t.deepEqual(await program(() => void spawn(tasks.delay, 200, 'done').then(console.log)), printed('done'));
});

test('a runtime that has gone idle holds the process open again for its next task', async (t) => {
  const result = await program(async () => {
    await spawn(tasks.echo);
    setTimeout(() => spawn(tasks.delay, 20, 'done').then(console.log), 20);
  });
  t.deepEqual(result, printed('done'));
});

test('the process waits for a child task that nobody awaits', async (t) => {
  const result = await program(() => spawn(tasks.detach, tasks.logLater, 'done'));
  t.deepEqual(result, printed('done'));
});

test('a timer that a finished task left on its worker does not hold the process open', async (t) => {
  t.deepEqual(await program(() => spawn(tasks.leaveInterval)), printed());
});

test('a refused spawn does not hold the process open', async (t) => {
  const result = await program(() => spawn(tasks.echo, () => {}).catch(({ code }) => console.log(code)));
  t.deepEqual(result, printed('ERR_DATA_CLONE'));
});

test('closing an unused runtime lets the next line run, and no thread starts afterwards', async (t) => {
  const result = await program(async () => {
    process.on('worker', () => console.log('a thread started'));
    const runtime = new Runtime();
    await Promise.allSettled([runtime.close(), runtime.spawn(tasks.echo), runtime.ready()]);
    console.log('next line');
  });
  t.deepEqual(result, printed('next line'));
});

test('the process exits once close has given up on a task that never returns', async (t) => {
  const result = await program(async () => {
    const [runtime, started] = [new Runtime({ workers: 1 }), counter()];
    runtime.spawn(tasks.spin, started).catch(({ code }) => console.log(code));
    await until(started, 1);
    await runtime.close({ timeout: 10 });
  });
  t.deepEqual(result, printed('ERR_RUNTIME_CLOSED'));
});

test('a close that finishes early does not wait out its timeout', async (t) => {
  const result = await program(async () => {
    const runtime = new Runtime({ workers: 1 });
    await runtime.ready();
    await runtime.close({ timeout: 3_600_000 });
  });
  t.deepEqual(result, printed());
});

test('process.exit ends the program with its code while a task spins', async (t) => {
  const result = await program(async () => {
    const started = counter();
    spawn(tasks.spin, started);
    await until(started, 1);
    process.exit(5);
  });
  t.is(result.status, 5);
});

test('a failed task that nobody awaits ends the program, as any unhandled rejection does', async (t) => {
  const { status, stderr } = await program(() => void spawn(tasks.fail, 'error'));
  t.is(status, 1);
  t.regex(stderr, /RangeError: mine/);
});
