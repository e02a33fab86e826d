import test from 'ava';
import { express, fastify, hono } from './apps.js';
import { served } from './helpers.js';
import { Log } from './mirror.js';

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
