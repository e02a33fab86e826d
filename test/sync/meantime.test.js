import { MessageChannel } from 'node:worker_threads';
import test from 'ava';
import { Barrier, Channel, DataCloneError, select, transfer } from 'pilfer';
import { connect, listen } from 'pilfer/net';
import { blockUntil, counter } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor } from '../runtime/helpers.js';
import { completeRounds, echoTwo, passOn } from './fixtures/late.js';
import { settle, track } from './helpers.js';

/** A connection whose client has written `abc`. */
async function connection(t) {
  const listener = await listen({ port: 0 });
  const [client, server] = await Promise.all([connect(listener.address), listener.accept()]);
  listener.close();
  t.teardown(() => {
    client.close();
    server.close();
  });
  await client.write('abc');
  return { client, server };
}

test('select rejects when its last open channel closes, if another had ended before it began', async (t) => {
  const [ended, open] = [new Channel(1), new Channel(1)];
  ended.close();
  const wait = track((options) => select([ended, open], options));
  open.close();
  await settle();
  await settle();
  t.deepEqual(wait.outcome, { error: 'ERR_CHANNEL_CLOSED' });
});

test('a barrier wait that another thread has counted cannot be cancelled', async (t) => {
  const [runtime, barrier, done] = [runtimeFor(t, 1), new Barrier(2), counter()];
  await runtime.spawn(completeRounds, new Barrier(1), 1, counter());
  const controller = new AbortController();
  const waiting = barrier.wait({ signal: controller.signal });
  const completing = runtime.spawn(completeRounds, barrier, 1, done);
  blockUntil(done, 1);
  controller.abort();
  t.deepEqual(await waiting, { isLeader: false });
  await completing;
});

test('a barrier wait ends though its thread was busy for 4096 rounds', async (t) => {
  const [runtime, barrier, done] = [runtimeFor(t, 1), new Barrier(2), counter()];
  await runtime.spawn(completeRounds, new Barrier(1), 1, counter());
  const waiting = barrier.wait();
  const completing = runtime.spawn(completeRounds, barrier, 4096, done);
  blockUntil(done, 1);
  t.deepEqual(await waiting, { isLeader: false });
  await completing;
});

test('close refuses an error in which something would move', (t) => {
  const channel = new Channel(1);
  const { port1 } = new MessageChannel();
  t.throws(() => channel.close(transfer({ port1 })), { instanceOf: DataCloneError });
  t.false(channel.closed);
});

test('a waiting send is refused if its buffer has moved', async (t) => {
  const [channel, bytes] = [new Channel(1), new Uint8Array(8)];
  channel.trySend(0);
  const refused = t.throwsAsync(channel.send(transfer(bytes)), { instanceOf: DataCloneError });
  new Channel(1).trySend(transfer(bytes));
  await channel.recv();
  await refused;
  t.is(channel.size, 0);
});

for (const [what, use] of [
  ['read from', (socket) => socket.readExact(2)],
  ['closed', (socket) => socket.close()],
]) {
  test(`a waiting send is refused if its socket has been ${what}`, async (t) => {
    const [channel, { server }] = [new Channel(1), await connection(t)];
    await server.readExact(1);
    channel.trySend(0);
    const refused = t.throwsAsync(channel.send(server), { instanceOf: DataCloneError });
    await use(server);
    await channel.recv();
    await refused;
    t.is(channel.size, 0);
  });
}

test('a socket that is left alone moves when its waiting send succeeds', async (t) => {
  const [channel, { server }] = [new Channel(1), await connection(t)];
  await server.readExact(1);
  channel.trySend(0);
  const sending = channel.send(server);
  await channel.recv();
  await sending;
  const moved = await channel.recv();
  t.is(String(await moved.readExact(2)), 'bc');
  moved.close();
});

test('a socket goes through a channel between workers, with its unread bytes', async (t) => {
  const [channel, { client, server }] = [new Channel(1), await connection(t)];
  const echoing = runtimeFor(t, 1).spawn(echoTwo, channel);
  t.true(await runtimeFor(t, 1).spawn(passOn, server, channel));
  t.is(String(await client.readExact(2)), 'bc');
  await echoing;
});
