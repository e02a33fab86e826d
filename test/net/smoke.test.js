import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import test from 'ava';
import { bindUdp, connect, listen } from 'pilfer/net';
import { backends } from 'pilfer/poller';
import { connectedPair } from '../poller/helpers.js';
import { printed, program, runtimeFor } from '../runtime/helpers.js';
import { countLines, echo, readLine } from './smoke-tasks.js';

async function served(t, poller, task, options) {
  const runtime = runtimeFor(t, 2, { poller });
  const listener = await listen({ port: 0 });
  listener.serve(task.with({ runtime }), options);
  const client = await connect(listener.address);
  t.teardown(() => client.close());
  return { runtime, listener, client };
}

for (const poller of backends()) {
  test(`${poller}: a served task echoes more than the kernel buffers, and its end closes the socket`, async (t) => {
    const { client } = await served(t, poller, echo);
    const bytes = randomBytes(8 << 20);
    const [echoed] = await Promise.all([client.readExact(bytes.length), client.write(bytes), client.shutdown()]);
    t.true(echoed.equals(bytes));
    t.is(await client.read(), null);
  });

  test(`${poller}: a connection is handed off with its unread bytes, until the runtime closes`, async (t) => {
    const { runtime, listener, client } = await served(t, poller, countLines, { onError: t.fail });
    await client.write('a\nb\n');
    t.is(String(await client.readExact(8)), '1 a\n2 b\n');
    await client.write('c\n');
    t.is(String(await client.readUntil('\n')), '3 c\n');
    t.deepEqual(await runtime.close(), { abandoned: [] });
    t.is(await client.read(), null);
    await t.throwsAsync(connect(listener.address), { code: 'ECONNREFUSED' });
  });

  test(`${poller}: a handed-off task's failure reaches onError`, async (t) => {
    let onError;
    const failure = new Promise((resolve) => {
      onError = resolve;
    });
    const { client } = await served(t, poller, countLines, { onError });
    await client.write('a\nfail\n');
    t.like(await failure, { message: 'As asked', code: 'ASKED' });
  });
}

test('a socket moves to a task and back', async (t) => {
  const [client, server] = await connectedPair(t);
  await client.write('a\nb\nc\n');
  await server.readUntil('\n');
  const [line, returned] = await runtimeFor(t, 1).spawn(readLine, server);
  t.is(line, 'b\n');
  await t.throwsAsync(server.read(), { code: 'ERR_SOCKET_MOVED' });
  await client.shutdown();
  t.is(await text(returned.toStream()), 'c\n');
});

test('a cancelled read loses no bytes', async (t) => {
  const [client, server] = await connectedPair(t);
  await client.write('ab');
  await t.throwsAsync(server.readExact(4, { signal: AbortSignal.timeout(20) }), { any: true, name: 'TimeoutError' });
  await client.write('cd');
  t.is(String(await server.readExact(4)), 'abcd');
});

test("a datagram arrives with its sender's address", async (t) => {
  const [a, b] = [await bindUdp({ port: 0 }), await bindUdp({ port: 0 })];
  const arriving = b.recvFrom();
  await a.sendTo('hello', { host: 'localhost', port: b.address.port });
  t.deepEqual(await arriving, { data: Buffer.from('hello'), address: a.address });
  for (const socket of [a, b]) socket.close();
});

test('a listener keeps the process alive until its runtime closes', async (t) => {
  const result = await program(async () => {
    const listener = await (await import('pilfer/net')).listen({ port: 0 });
    const { echo } = await import('./test/net/smoke-tasks.js');
    listener.serve(echo);
    setTimeout(() => defaultRuntime().close(), 100).unref();
    process.on('exit', () => console.log(listener.closed));
  });
  t.deepEqual(result, printed('true'));
});
