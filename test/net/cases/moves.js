import { listen } from 'pilfer/net';
import { Poller } from 'pilfer/poller';
import { connectedPair, during } from '../../poller/helpers.js';
import { counter, until } from '../../runtime/fixtures/rendezvous.js';
import { list } from '../../runtime/fixtures/tasks.js';
import { runtimeFor } from '../../runtime/helpers.js';
import { ask, readAll } from '../helpers.js';
import { dial, echo, giveUpReading, readAfterCancel, readLine, wake } from '../tasks.js';

export function moves(test, poller) {
  const start = async (t) => [runtimeFor(t, 1, { poller }), ...(await connectedPair(t))];

  test('a socket moves to a task and back with its unread bytes, and the old object is useless', async (t) => {
    const [runtime, client, server] = await start(t);
    const first = server.readUntil('\n');
    await client.write('a\nb\nc');
    await first;
    const moving = runtime.spawn(readLine, server);
    for (const use of ['read', 'shutdown']) await t.throwsAsync(server[use](), { code: 'ERR_SOCKET_MOVED' });
    for (const use of ['toStream', 'tryRead']) t.throws(() => server[use](), { code: 'ERR_SOCKET_MOVED' });
    await t.throwsAsync(runtime.spawn(readLine, server), { message: /has moved/ });
    server.close();
    const [line, returned] = await moving;
    const last = returned.readUntil('\n');
    await client.write('d\n');
    t.deepEqual([line, String(await last)], ['b\n', 'cd\n']);
    returned.close();
  });

  test('a socket stays put if a read is pending or another argument is refused', async (t) => {
    const [runtime, client, server] = await start(t);
    await t.throwsAsync(
      runtime.spawn(list, server, () => {}),
      { any: true },
    );
    const pending = server.read();
    await t.throwsAsync(runtime.spawn(list, server), { message: /pending/ });
    t.throws(() => server.handOff(echo.with({ runtime })), { code: 'ERR_SOCKET_BUSY' });
    await client.write('x');
    t.is(String(await pending), 'x');
  });

  test('a socket that is passed twice in one call arrives as one', async (t) => {
    const [runtime, , server] = await start(t);
    const [first, { second }] = await runtime.spawn(list, server, { second: server });
    t.true(first === second && !first.closed);
    first.close();
  });

  test("a worker's connection outlives it once returned, and ends with it otherwise", async (t) => {
    const [runtime, client, server] = await start(t);
    const listener = await during(t, listen({ port: 0 }));
    const returned = await during(t, runtime.spawn(dial, listener.address));
    runtime.spawn(echo, server).catch(() => {});
    t.is(await ask(client, 'kept'), 'kept');
    await runtime.close({ timeout: 0 });
    t.is(await client.read(), null);
    await returned.write('alive');
    t.is(String(await (await during(t, listener.accept())).read()), 'alive');
  });

  test('a socket works on after the end of a worker that had waited on it', async (t) => {
    const [runtime, client, server] = await start(t);
    const returned = await during(t, runtime.spawn(giveUpReading, server));
    await client.write('while it lives, ');
    await returned.readExact(1);
    const again = await during(t, runtime.spawn(giveUpReading, returned));
    await runtime.close();
    await Promise.all([client.write('and after'), client.shutdown()]);
    t.is(String(await readAll(again)), 'hile it lives, and after');
  });

  test('cancelling a task cancels its read, which loses no bytes', async (t) => {
    const [runtime, client, server] = await start(t);
    const [controller, waiting] = [new AbortController(), counter()];
    await client.write('ab');
    runtime.spawn(readAfterCancel.with({ signal: controller.signal }), server, waiting);
    await until(waiting, 1);
    controller.abort(new Error('Enough'));
    t.is(String(await client.readUntil('\n')), 'Enough\n');
    await client.write('cd');
    t.is(String(await client.readExact(4)), 'abcd');
  });

  test('a socket is closed if its task is cancelled before it starts', async (t) => {
    const [runtime, client, server] = await start(t);
    const controller = new AbortController();
    runtime.spawn(echo.with({ signal: controller.signal }), server);
    controller.abort();
    t.is(await client.read(), null);
  });

  test('a task wakes a poller that is passed to it', async (t) => {
    const reactor = await during(t, new Poller({ backend: poller }));
    const [events] = await Promise.all([reactor.wait(), runtimeFor(t, 1).spawn(wake, reactor)]);
    t.deepEqual(events, []);
  });
}
