import { once } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import test from 'ava';
import { Broadcast, Channel, ChannelClosedError, DataCloneError, Mutex, sharedArray, transfer } from 'pilfer';
import { runtimeFor, times } from '../runtime/helpers.js';
import { call, identity, relay } from './fixtures/tasks.js';
import { collect, track } from './helpers.js';

test('values of every kind and size pass through a worker', async (t) => {
  const [there, back] = [new Channel(1), new Channel(1)];
  const relaying = runtimeFor(t, 1).spawn(relay, there, back);
  const echo = (value) => there.send(value).then(() => back.recv());
  const plain = [-0, 2 ** 40, null, undefined, 10n, new Map([[1, new Date(0)]]), Buffer.from('bytes')];
  for (const value of [...plain, 'x'.repeat(4000), '€'.repeat(3e6)]) t.deepEqual(await echo(value), value);

  const [counts, mutex, moved, { port1, port2 }] = [
    sharedArray(Int32Array, 1),
    new Mutex(),
    new Uint8Array([1, 2]),
    new MessageChannel(),
  ];
  const copy = await echo({ counts, mutex, identity });
  copy.counts[0] = 7;
  t.is(counts[0], 7);
  t.is(copy.mutex, mutex);
  t.is(copy.identity.fn(1), 1);
  t.deepEqual([await echo(transfer(moved)), moved.length], [new Uint8Array([1, 2]), 0]);
  there.close();
  await relaying;

  await back.send(transfer(port2));
  (await back.recv()).postMessage('ping');
  t.deepEqual(await once(port1, 'message'), ['ping']);
});

test('a waiting send delivers the value as it was at the call', async (t) => {
  const channel = new Channel(1);
  const value = { bytes: new Uint8Array(2000), list: [1] };
  channel.trySend(0);
  channel.send(value);
  value.bytes[0] = value.list[0] = 9;
  await channel.recv();
  t.deepEqual(await channel.recv(), { bytes: new Uint8Array(2000), list: [1] });
});

test('a send that fails or is cancelled moves nothing, and the next one does', async (t) => {
  const channel = new Channel(1);
  const bytes = transfer(new Uint8Array(8));
  channel.trySend(0);
  t.false(channel.trySend(bytes));
  track((options) => channel.send(bytes, options)).cancel();
  await channel.recv();
  t.is(bytes.length, 8);
  t.true(channel.trySend(bytes));
  t.is(bytes.length, 0);
});

test('a value that cannot be sent is refused with its path, and takes no room', async (t) => {
  const channel = new Channel(1);
  const refusal = { instanceOf: DataCloneError, message: /value\.list\[0\] cannot be sent/ };
  await t.throwsAsync(channel.send({ list: [() => {}] }), refusal);
  t.throws(() => channel.trySend({ list: [new Mutex().tryLock()] }), refusal);
  t.throws(() => new Broadcast(1).send(transfer(new Uint8Array(1))), { message: /nothing in it can be moved/ });
  t.is(channel.size, 0);
});

test('a channel joins two runtimes, and its messages outlive both', async (t) => {
  const [first, second] = times(2, () => runtimeFor(t, 1));
  const [between, out] = [new Channel(2), new Channel(2)];
  const large = 'x'.repeat(2e6);
  await first.spawn(call, between, 'send', large);
  await first.close();
  between.close();
  await second.spawn(relay, between, out);
  await second.close();
  out.close();
  t.deepEqual(await collect(out), [large]);
});

test('receivers on every thread drain a channel and then get the error that closed it', async (t) => {
  const runtime = runtimeFor(t, 1);
  for (const message of ['short', 'long'.repeat(5000)]) {
    const channel = new Channel(1);
    await channel.send('last');
    await runtime.spawn(call, channel, 'close', new RangeError(message));
    channel.close(new Error('too late'));
    t.is(await channel.recv(), 'last');
    await t.throwsAsync(collect(channel), { instanceOf: RangeError, message });
    await t.throwsAsync(runtime.spawn(call, channel, 'recv'), { instanceOf: RangeError, message });
    await t.throwsAsync(runtime.spawn(call, channel, 'send', 1), { instanceOf: ChannelClosedError });
  }
});
