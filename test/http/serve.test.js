import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { serve } from 'pilfer/http';
import { isPending } from '../net/helpers.js';
import { node, printed, runtimeFor, times } from '../runtime/helpers.js';
import * as apps from './apps.js';
import { get, newLog, served } from './helpers.js';
import { Log, note, noted } from './mirror.js';

async function reported(errors, count) {
  while (errors.length < count) await sleep(1);
  return errors;
}

test.serial('requests on other connections go on while handlers compute on all but one worker', async (t) => {
  const { dial, log } = await served(t, apps.plain);
  const clients = await Promise.all(times(8, dial));
  await Promise.all(clients.map((client) => client.ask('/')));
  const silent = await dial();
  const blocked = [];
  for (const client of clients.splice(0, 2)) await noted(log, Log.Started, blocked.push(client.ask('/block')));
  const answerers = await Promise.all([...clients, silent].map((client) => client.ask('/')));
  note(log, Log.Gate);
  t.deepEqual([...new Set(answerers), ...(await Promise.all(blocked))].sort(), [0, 1, 2]);
});

for (const workers of [1, 2]) {
  test.serial(`requests are answered while spawned tasks keep all ${workers} cores`, async (t) => {
    const { dial, log, runtime } = await served(t, apps.plain, { workers });
    const batch = times(4 * workers, () => runtime.spawn(apps.block, log));
    await noted(log, Log.Started, workers);
    const [client, offloading] = [await dial(), await dial()];
    const offloaded = offloading.ask('/offload');
    for (let count = 0; count < 50; count++) await client.ask('/');
    t.is(Atomics.load(log, Log.Started), workers);
    note(log, Log.Gate);
    await Promise.all([...batch, offloaded]);
  });
}

test.serial('a handler that throws or rejects fails its own request, and no other', async (t) => {
  const { dial, log, errors } = await served(t, apps.plain, { workers: 1 });
  const [waiting, client] = [await dial(), await dial()];
  const waited = waiting.ask('/wait');
  for (const path of ['/throw', '/reject', '/parse']) {
    client.socket.write(get(path));
    const [reply] = await client.until(/^HTTP\/1.1 500 .*?\r\n\r\n.*?Internal Server Error(\r\n0\r\n\r\n)?/s);
    t.notRegex(reply, /X-Half-Done/);
  }
  client.socket.write(get('/late'));
  t.notRegex(await client.rest(), /0\r\n\r\n$/);
  note(log, Log.Gate);
  t.true((await waited) >= 0);
  const seen = (await reported(errors, 4)).map(
    (error) => error.code ?? (error instanceof SyntaxError || error.message),
  );
  t.deepEqual(seen.sort(), ['E_MINE', 'late', 'rejected', true]);
});

test.serial('a server and its idle connections outlive each of its workers', async (t) => {
  const { dial, server } = await served(t, apps.plain);
  const [kept, idle] = [await dial(), await dial()];
  await idle.ask('/');
  for (let death = 1; death <= 4; death++) {
    await kept.ask('/');
    const doomed = await dial();
    doomed.socket.write(get('/exit'));
    t.is(await doomed.rest(), '');
  }
  await server.close();
  t.deepEqual(await Promise.all([kept.rest(), idle.rest()]), ['', '']);
});

test.serial('close drops idle connections, refuses new ones and finishes the requests in flight', async (t) => {
  const { dial, log, server } = await served(t, apps.plain);
  const [silent, idle, busy] = [await dial(), await dial(), await dial()];
  await idle.ask('/');
  const answer = busy.ask('/wait');
  await noted(log, Log.Started);
  const closing = server.close();
  await Promise.all([silent.closed, idle.closed]);
  await t.throwsAsync(dial(), { code: 'ECONNREFUSED' });
  t.true(await isPending(closing));
  note(log, Log.Gate);
  await Promise.all([answer, closing, busy.closed, server.close()]);
  t.is(log[Log.Closed], 3);
});

test.serial('close settles by its timeout, even with a worker stuck', async (t) => {
  const { dial, log, server } = await served(t, apps.plain);
  const [stuck, waiting] = [await dial(), await dial()];
  stuck.socket.write(get('/block'));
  await noted(log, Log.Started);
  waiting.socket.write(get('/wait'));
  await noted(log, Log.Started, 2);
  await server.close({ timeout: 10 });
  t.is(await waiting.rest(), '');
  note(log, Log.Gate);
  await stuck.closed;
});

test.serial("a runtime's close finishes its server's requests and closes the apps", async (t) => {
  const { dial, log, runtime, server } = await served(t, apps.plain);
  const [idle, busy] = [await dial(), await dial()];
  await idle.ask('/');
  const answer = busy.ask('/wait');
  await noted(log, Log.Started);
  const closing = runtime.close();
  await idle.closed;
  note(log, Log.Gate);
  t.deepEqual((await Promise.all([closing, answer, busy.closed]))[0], { abandoned: [] });
  t.is(log[Log.Closed], 3);
  await server.close();
});

test.serial('serve rejects with the reason when it cannot start, and frees the port', async (t) => {
  const runtime = runtimeFor(t, 2);
  const start = (app, options) => serve(app.with({ runtime }), options);
  const first = await start(apps.plain.bind(newLog()), { port: 0 });
  const { port } = first.address;
  await t.throwsAsync(start(apps.plain, { port }), { code: 'EADDRINUSE' });
  await first.close();
  await t.throwsAsync(start(apps.failing, { port }), { instanceOf: RangeError, message: 'no database' });
  await t.throwsAsync(start(apps.notAnApp, { port }), { message: /getRequestListener/ });
  await t.throwsAsync(start(apps.listening, { port }), { message: /must not call listen/ });
  await t.throwsAsync(start(apps.limited, { port }), { message: /maxConnections/ });
  await t.throwsAsync(start(apps.plain, { prot: 1 }), { message: /prot/ });
  await t.throwsAsync(start(apps.plain), { code: 'ERR_INVALID_ARG_TYPE' });
  await t.throwsAsync(
    serve(() => {}, { port }),
    { code: 'ERR_INVALID_ARG_TYPE' },
  );
});

test.serial('a server keeps its process alive, and lets it end once closed', async (t) => {
  const source = `
    import { serve } from 'pilfer/http';
    import { express } from ${JSON.stringify(new URL('apps.js', import.meta.url))};
    const server = await serve(express, { port: 0 });
    setTimeout(async () => {
      console.log((await fetch('http://127.0.0.1:' + server.address.port + '/users/1')).status);
      await server.close();
    }, 100).unref();`;
  t.deepEqual(await node('--input-type=module', '--eval', source), printed(200));
});
