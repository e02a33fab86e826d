import { BroadcastChannel } from 'node:worker_threads';
import test from 'ava';
import { tasksFrom } from 'pilfer';
import { BackOff } from '../../dist/runtime/host/back-off.js';
import { preload } from '../blocking/helpers.js';
import { temporaryPath } from '../poller/helpers.js';
import { echo, exit } from '../runtime/fixtures/tasks.js';
import { printed, program, runtimeFor, times } from '../runtime/helpers.js';

const TASKS = new URL('tasks.js', import.meta.url).href;

for (const [how, body] of Object.entries({
  'the program ends': async (url) => spawn((await import(url)).leaveRejection),
  'the runtime closes': async (url) => {
    await spawn((await import(url)).leaveRejection);
    await defaultRuntime().close();
  },
  'the program calls process.exit': async (url) => {
    await spawn((await import(url)).leaveRejection);
    process.exit();
  },
  'a program with a blocking task ends': async (url) => {
    await spawnBlocking((await import(url)).leaveRejection);
    process.exit();
  },
})) {
  test(`a rejection that is left just as ${how} is printed with its stack`, async (t) => {
    const { status, stderr } = await program(body, TASKS);
    t.is(status, 0);
    t.regex(stderr, /Unhandled rejection on .*stray rejection\n\s+at .*tasks\.js/);
  });
}

for (const [when, body] of Object.entries({
  'no task is there to reject': async (url) => spawn((await import(url)).leaveException),
  'the only task to reject was cancelled': async (url) => {
    const [started, controller] = [counter(), new AbortController()];
    spawn((await import(url)).leaveException.with({ signal: controller.signal }), started);
    await until(started, 1);
    controller.abort();
  },
})) {
  test(`an uncaught exception is printed with its stack when ${when}`, async (t) => {
    const { status, stderr } = await program(body, TASKS);
    t.is(status, 0);
    t.regex(stderr, /Uncaught exception on worker .*stray exception\n\s+at .*tasks\.js/);
  });
}

test("a shielded task's failure is printed once its spawner has died", async (t) => {
  const { stderr } = await program(async (url) => {
    const { spawnThenExit, failOnceOpen } = await import(url);
    const gate = counter();
    await spawn(spawnThenExit, failOnceOpen.with({ signal: null }), counter(), gate).catch(() => arrive(gate));
  }, TASKS);
  t.regex(stderr, /Nobody is left to hear this\n\s+at .*tasks\.js/);
});

test('a cancelled spawn on a runtime that a task made is no unhandled rejection', async (t) => {
  t.deepEqual(await program(async (url) => spawn((await import(url)).cancelInGuestRuntime), TASKS), printed());
});

test('a worker that keeps dying without running a task is replaced ever more slowly, until it runs one', (t) => {
  const backOff = new BackOff();
  t.deepEqual(
    times(10, () => backOff.afterDeath(true, 0)),
    [0, 10, 20, 40, 80, 160, 320, 640, 1000, 1000],
  );
  t.is(backOff.afterDeath(true, 1), 0);
});

test('a worker that fails to start twice is tried again', async (t) => {
  const path = JSON.stringify(temporaryPath(t, 'starts'));
  const source = `
    import { appendFileSync, statSync } from 'node:fs';
    appendFileSync(${path}, '.');
    if (statSync(${path}).size < 3) throw new Error('Not yet');`;
  t.is(await runtimeFor(t, 1, { execArgv: ['--import', preload(source)] }).spawn(echo, 'started'), 'started');
});

test('a worker that can never start fails the waiting spawns with its error', async (t) => {
  const runtime = runtimeFor(t, 2, { execArgv: ['--import', preload('throw new Error("Never")')] });
  const messages = await Promise.all(times(2, () => runtime.spawn(echo).catch(({ message }) => message)));
  t.deepEqual(messages, ['Never', 'Never']);
});

for (const how of ['terminated', 'ended by a task']) {
  test.serial(`a module is not blamed for workers that are ${how} as they import it`, async (t) => {
    const [runtime, channel, workers] = [runtimeFor(t, 1), new BroadcastChannel('importing'), new Map()];
    const note = (worker) => workers.set(worker.threadId, worker);
    process.on('worker', note);
    t.teardown(() => process.off('worker', note) && channel.close());
    let imports = 0;
    channel.onmessage = ({ data: threadId }) => {
      if (++imports > 4) channel.postMessage('go on');
      else if (how === 'terminated') workers.get(threadId).terminate();
      else runtime.spawn(exit).catch(() => {});
    };
    t.is(await runtime.spawn(tasksFrom(new URL('imports-when-told.js', import.meta.url)).default), 'loaded');
  });
}

test('the empty messages that Node gives a thread as it is terminated are not handled', async (t) => {
  const body = async (url) => {
    const { default: threads } = await import('node:worker_threads');
    threads.receiveMessageOnPort = () => ({ message: undefined });
    (await import('node:module')).syncBuiltinESMExports();
    (await import(url)).drain(null, () => process.exit(1));
  };
  t.deepEqual(await program(body, new URL('../../dist/runtime/transport/drain.js', import.meta.url).href), printed());
});
