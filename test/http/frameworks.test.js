import test from 'ava';
import { express, fastify, fastifyEvents, hono } from './apps.js';
import { get, served } from './helpers.js';
import { Log, note, noted } from './mirror.js';

for (const [name, app] of Object.entries({ express, fastify, hono })) {
  test.serial(`${name} routes, parses bodies and knows its client`, async (t) => {
    const { port, errors } = await served(t, app);
    const call = (path, init) => fetch(`http://127.0.0.1:${port}${path}`, init);
    const visit = async (id) => {
      const body = { id, text: 'é'.repeat(id * 1000) };
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
      t.deepEqual(await (await call(`/users/${id}`)).json(), { id: `${id}`, ip: '127.0.0.1' });
      t.deepEqual(await (await call('/echo', init)).json(), body);
      t.is((await call('/missing')).status, 404);
      t.is((await call('/fail')).status, 500);
    };
    await Promise.all(Array.from({ length: 20 }, (_, id) => visit(id)));
    t.deepEqual(errors, []);
  });
}

test.serial("Fastify's hooks run, from the first request to the close", async (t) => {
  const { port, log, server, runtime } = await served(t, fastify);
  const { status, headers } = await fetch(`http://127.0.0.1:${port}/users/1`, { headers: { 'x-deny': '1' } });
  t.deepEqual([status, headers.get('x-hooked')], [401, 'yes']);
  await server.close();
  t.is(log[Log.Closed], runtime.metrics().workers.length);
});

test.serial("Fastify's preClose hooks can end event streams, and onClose waits for requests", async (t) => {
  const { dial, log, server } = await served(t, fastifyEvents, { workers: 1 });
  await noted(log, Log.Written, 2);
  const [stream, busy] = [await dial(), await dial()];
  stream.socket.write(get('/events'));
  await stream.until(/data: 1/);
  const answer = busy.ask('/wait');
  await noted(log, Log.Started);
  const closing = server.close();
  t.regex(await stream.rest(), /data: bye/);
  await noted(log, Log.Closed);
  t.is(log[Log.Closed], 1);
  note(log, Log.Gate);
  await Promise.all([answer, closing]);
  t.is(log[Log.Closed], 2);
});
