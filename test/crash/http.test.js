import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { sharedArray } from 'pilfer';
import { serve } from 'pilfer/http';
import { dial, get, newLog } from '../http/helpers.js';
import { Log, note, noted } from '../http/mirror.js';
import { arrive, counter, GIVE_UP_MS, until } from '../runtime/fixtures/rendezvous.js';
import { echo, exit } from '../runtime/fixtures/tasks.js';
import { runtimeFor } from '../runtime/helpers.js';
import { terminate } from '../soak/killer.js';
import { blockThenExit, dieAtLedgerClose, parsesAtLength, startServer } from './http-tasks.js';

const CRASHED = { code: 'ERR_WORKER_CRASHED' };

/** A task on the first worker serves. The other is the spare. */
async function servedByTask(t) {
  t.timeout(GIVE_UP_MS);
  const [runtime, log] = [runtimeFor(t, 1), newLog()];
  const port = await runtime.spawn(startServer.with({ key: 0 }), log);
  const kill = (worker) => t.throwsAsync(runtime.spawn(exit.using({ worker })), CRASHED);
  return { runtime, log, port, kill };
}

test('a server closes when the worker that started it dies, and answers the requests in flight elsewhere', async (t) => {
  const { runtime, log, port } = await servedByTask(t);
  const [idle, busy] = [await dial(t, port), await dial(t, port)];
  await idle.ask('/');
  // The doomed worker is kept busy, so that the request goes to the other.
  const [started, gate] = [counter(), counter()];
  const death = t.throwsAsync(runtime.spawn(blockThenExit.using({ worker: 0 }), started, gate), CRASHED);
  await until(started, 1);
  busy.socket.write(get('/wait'));
  await noted(log, Log.Started);
  arrive(gate);
  await death;

  t.is(await idle.rest(), '');
  await t.throwsAsync(dial(t, port), { code: 'ECONNREFUSED' });
  t.is(log[Log.Closed], 0);
  note(log, Log.Gate);
  t.regex(await busy.rest(), /^HTTP\/1.1 200/);
  await noted(log, Log.Closed);
  t.deepEqual(await runtime.close(), { abandoned: [] });
});

test('its idle connections close even if no living worker has its app', async (t) => {
  const { runtime, port, kill } = await servedByTask(t);
  const idle = await dial(t, port);
  await idle.ask('/');
  await runtime.onEachWorker(echo);
  await kill(1);
  await kill(0);
  t.is(await idle.rest(), '');
  t.deepEqual(await runtime.close(), { abandoned: [] });
});

test('its idle connections close even if the worker that is closing them dies too', async (t) => {
  t.timeout(GIVE_UP_MS);
  const runtime = runtimeFor(t, 2);
  const idle = await dial(t, await runtime.spawn(startServer.using({ worker: 0 }), newLog()));
  await idle.ask('/');
  await runtime.onEachWorker(dieAtLedgerClose);
  await t.throwsAsync(runtime.spawn(exit.using({ worker: 0 })), CRASHED);
  t.is(await idle.rest(), '');
  t.deepEqual(await runtime.close(), { abandoned: [] });
});

test("a task's server outlasts another worker, and closes with the runtime", async (t) => {
  const { runtime, port, kill } = await servedByTask(t);
  await kill(1);
  const client = await dial(t, port);
  await client.ask('/');
  t.deepEqual(await runtime.close(), { abandoned: [] });
  t.is(await client.rest(), '');
});

test('the process and the server outlast a worker that is terminated as it begins to parse a request', async (t) => {
  const [runtime, parsing] = [runtimeFor(t, 1), sharedArray(Int32Array, 2)];
  const { address } = await serve(parsesAtLength.bind(parsing).with({ runtime }), { port: 0, onError() {} });
  const doomed = await dial(t, address.port);
  doomed.socket.write(get('/parse'));
  await until(parsing, 1);
  // Any moment must do, but one inside the parser is what this is for.
  await setTimeout(10);
  await terminate(parsing[1]);
  t.is(await doomed.rest(), '');
  t.is(await (await dial(t, address.port)).ask('/'), 0);
});
