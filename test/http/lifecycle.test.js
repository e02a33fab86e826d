import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer, json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectSecurely } from 'node:tls';
import test from 'ava';
import { serve } from 'pilfer/http';
import { selfSigned } from '../net/helpers.js';
import * as apps from './apps.js';
import { dial, get, newLog, served } from './helpers.js';
import { remembering, user } from './locals.js';
import { BLOCK, Log, note, noted } from './mirror.js';

const pem = String(selfSigned());
const TRUST = { ca: pem, servername: 'localhost' };

for (const [name, client, options] of [
  ['HTTP', http, {}],
  ['HTTPS', https, { pem }],
]) {
  test.serial(`close lets a slow reader have all of a response that has ended, over ${name}`, async (t) => {
    const { port, server } = await served(t, apps.mirrored, { workers: 1, args: [options] });
    const [response] = await once(client.get({ port, host: '127.0.0.1', path: '/whole', ...TRUST }), 'response');
    const closing = server.close();
    await sleep(200);
    t.is((await buffer(response)).length, 256 * BLOCK.length);
    await closing;
  });
}

for (const closer of ['server', 'runtime']) {
  test.serial(`a ${closer}'s close drops TLS connections that are idle or have not begun`, async (t) => {
    const site = await served(t, apps.mirrored, { workers: 1, args: [{ pem, keepAliveTimeout: 0 }] });
    const silent = await site.dial();
    const idle = await dial(t, site.port, (address) => connectSecurely({ ...address, ...TRUST }));
    idle.socket.write(get('/mark'));
    await idle.until(/<mark>/);
    await site[closer].close();
    t.deepEqual(await Promise.all([silent.rest(), idle.rest()]), ['', '']);
  });
}

test.serial('a request that came in time is answered, however long it waits for a worker', async (t) => {
  const { dial, log, runtime } = await served(t, apps.plain, { workers: 1, args: [{ keepAliveTimeout: 2000 }] });
  const [waiting, idle] = [await dial(), await dial()];
  await Promise.all([waiting.ask('/'), idle.ask('/')]);
  const blocked = runtime.onEachWorker(apps.block, log);
  await noted(log, Log.Started, 2);
  const answer = waiting.ask('/');
  await idle.closed;
  await sleep(300);
  note(log, Log.Gate);
  t.true((await answer) >= 0);
  await blocked;
});

test.serial("a request inherits no values from the one before it, or from serve's caller", async (t) => {
  const { dial } = await user.run('caller', () => served(t, remembering, { workers: 1 }));
  const client = await dial();
  for (const path of ['/a', '/b', '/c']) {
    client.socket.write(get(path));
    t.is((await client.until(/<(.*)>/))[1], `,,${path},${path}`);
  }
});

for (const [event, bytes] of Object.entries({ connection: get('/'), clientError: get('/ /') })) {
  test.serial(`a ${event} listener that throws ends its connection, and is reported`, async (t) => {
    const { dial, errors, server } = await served(t, apps.touchy, { workers: 1, args: [event] });
    const client = await dial();
    client.socket.write(bytes.slice(0, 2));
    await sleep(20);
    client.socket.write(bytes.slice(2));
    t.is(await client.rest(), '');
    while (errors.length === 0) await sleep(1);
    t.is(errors[0].name, 'SyntaxError');
    await server.close();
  });
}

test.serial('a response that cannot even say 500 is closed, and its error reported', async (t) => {
  const { dial, errors } = await served(t, apps.plain, { workers: 1 });
  const client = await dial();
  client.socket.write(get('/hooked'));
  t.is(await client.rest(), '');
  while (errors.length === 0) await sleep(1);
  t.is(errors[0].name, 'SyntaxError');
});

test.serial('servers on one runtime close separately, and a task may start one', async (t) => {
  const { runtime, server } = await served(t, apps.plain, { workers: 1 });
  const other = await serve(apps.mirrored.bind(newLog()).with({ runtime }), { port: 0 });
  t.is(await runtime.spawn(apps.servesItself, newLog()), 200);
  await server.close();
  const [response] = await once(http.get({ ...other.address, path: '/other' }), 'response');
  t.is((await json(response)).url, '/other');
});
