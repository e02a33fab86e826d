import test from 'ava';
import { listen } from 'pilfer/net';
import { ask, served } from '../net/helpers.js';
import { during } from '../poller/helpers.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import { whoAmI } from './apps.js';
import { newLog } from './helpers.js';
import { Log, note, noted } from './mirror.js';
import { crunch, dialAndEcho, echo, waitForGate } from './placement-tasks.js';

/** The socket answers while as many tasks as the runtime has cores keep their threads, and no more than that start. */
async function answersUnderLoad(t, runtime, workers, socket) {
  t.is(await ask(socket, 'before'), 'before');
  // Until the spare worker has started.
  await runtime.onEachWorker(whoAmI);
  const log = newLog();
  const batch = times(3 * workers, () => runtime.spawn(crunch, log));
  await noted(log, Log.Started, workers);
  for (const line of times(20, String)) t.is(await ask(socket, line), line);
  t.is(Atomics.load(log, Log.Started), workers);
  note(log, Log.Gate);
  await Promise.all(batch);
}

for (const workers of [1, 3]) {
  test.serial(`a connection's task answers while all ${workers} cores compute`, async (t) => {
    const { runtime, dial } = await served(t, echo, { workers });
    await answersUnderLoad(t, runtime, workers, await dial());
  });

  test.serial(`so does a spawned task that has dialled out, on ${workers}`, async (t) => {
    const runtime = runtimeFor(t, workers);
    const listener = await during(t, listen({ port: 0 }));
    const client = runtime.spawn(dialAndEcho, listener.address);
    const socket = await listener.accept();
    await answersUnderLoad(t, runtime, workers, socket);
    socket.close();
    await client;
  });
}

test.serial('long tasks still run when every worker has tasks that wait for them', async (t) => {
  const { runtime } = await served(t, echo, { workers: 2 });
  await runtime.spawn(crunch);
  const log = newLog();
  const waiting = runtime.onEachWorker(waitForGate, log);
  await Promise.all(times(6, () => runtime.spawn(crunch)));
  note(log, Log.Gate);
  t.is((await waiting).length, 3);
});

test.serial('only a runtime that serves I/O has a spare worker, and keys keep their workers', async (t) => {
  const runtime = runtimeFor(t, 2);
  const homes = () => Promise.all(times(20, (key) => runtime.spawn(whoAmI.with({ key }))));
  const before = await homes();
  t.deepEqual(await runtime.onEachWorker(whoAmI), [0, 1]);
  (await during(t, listen({ port: 0 }))).serve(echo.with({ runtime }));
  t.deepEqual(await runtime.onEachWorker(whoAmI), [0, 1, 2]);
  t.deepEqual(await homes(), before);
});
