import test from 'ava';
import { Barrier, Broadcast, Channel, ChannelClosedError, Mutex, RwLock, Semaphore, select } from 'pilfer';
import { counter } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import { arriveAfter, churn } from './fixtures/tasks.js';
import { collect, settle, track } from './helpers.js';

test('sizes that make no sense are refused', async (t) => {
  for (const Class of [Channel, Broadcast, Semaphore, Barrier]) {
    for (const size of [-1, 0, 1.5, Number.NaN, Infinity])
      t.throws(() => new Class(size), { code: 'ERR_OUT_OF_RANGE' });
    for (const size of ['1', undefined]) t.throws(() => new Class(size), { code: 'ERR_INVALID_ARG_TYPE' });
  }
  await t.throwsAsync(new Semaphore(2).acquire({ permits: 3 }), { code: 'ERR_OUT_OF_RANGE' });
});

test('wrong arguments reject', async (t) => {
  const { signal } = new AbortController();
  const calls = [
    new Mutex().run('code'),
    new Mutex().lock(signal),
    new Semaphore(1).acquire(1),
    new Channel(1).recv({ signal: true }),
    select(new Channel(1)),
    select([new Broadcast(1)]),
  ];
  await Promise.all(calls.map((promise) => t.throwsAsync(promise, { code: 'ERR_INVALID_ARG_TYPE' })));
  await t.throwsAsync(select([]), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('a second release is refused and frees nothing, while disposing is harmless', async (t) => {
  const mutex = new Mutex();
  const first = await mutex.lock();
  first.release();
  const second = await mutex.lock();
  t.throws(() => first.release(), { code: 'ERR_ALREADY_RELEASED' });
  first[Symbol.dispose]();
  t.is(mutex.tryLock(), undefined);
  second[Symbol.dispose]();
  await t.throwsAsync(mutex.run(() => Promise.reject(new Error('failed'))));
  t.truthy(mutex.tryLock());
});

test('a signal that has already aborted stops an operation that would not have had to wait', async (t) => {
  const options = { signal: AbortSignal.abort(new Error('aborted')) };
  const [channel, mutex] = [new Channel(2), new Mutex()];
  channel.trySend(1);
  const calls = [channel.send(2, options), channel.recv(options), select([channel], options), mutex.lock(options)];
  calls.push(collect(channel.values(options)), new Barrier(1).wait(options));
  await Promise.all(calls.map((promise) => t.throwsAsync(promise, { message: 'aborted' })));
  t.is(channel.size, 1);
  t.truthy(mutex.tryLock());
});

test('readers share a lock, but not past a waiting writer unless it is cancelled', async (t) => {
  const lock = new RwLock();
  await Promise.all([lock.read(), lock.runRead(() => {})]);
  const writer = track((options) => lock.runWrite(() => {}, options));
  const reader = track(() => lock.runRead(() => 'read'));
  await settle();
  t.deepEqual([reader.outcome, lock.tryRead(), lock.tryWrite()], ['pending', undefined, undefined]);
  writer.cancel();
  await settle();
  t.deepEqual(reader.outcome, { value: 'read' });
});

test('100,000 waiters that share a signal get a mutex in order', async (t) => {
  const [mutex, { signal }] = [new Mutex(), new AbortController()];
  let next = 0;
  const inOrder = await Promise.all(times(100_000, (index) => mutex.run(() => index === next++, { signal })));
  t.true(inOrder.every(Boolean));
});

test('select starves no channel, and says which one it took from', async (t) => {
  const channels = times(3, () => new Channel(200));
  for (const [index, channel] of channels.entries()) while (channel.trySend(index));
  const chosen = await Promise.all(times(200, () => select(channels)));
  t.true(chosen.every(({ index, value }) => index === value));
  t.is(new Set(chosen.map(({ index }) => index)).size, 3);
});

test('select rejects once every channel is closed, with an error if one had one', async (t) => {
  const channels = times(2, () => new Channel(1));
  const selecting = select(channels);
  channels[1].close(new Error('broken'));
  channels[0].close();
  await t.throwsAsync(selecting, { message: 'broken' });
  await t.throwsAsync(select([channels[0]]), { instanceOf: ChannelClosedError });
});

test('closing a broadcast ends its subscribers after the values that are left', async (t) => {
  const broadcast = new Broadcast(2);
  const [waiting, idle] = [collect(broadcast.subscribe()), broadcast.subscribe()];
  broadcast.send('a');
  broadcast.close();
  t.deepEqual([await waiting, await collect(idle)], [['a'], ['a']]);
  t.throws(() => broadcast.send('b'), { instanceOf: ChannelClosedError });
});

test('an idle subscriber holds up no other on its thread', async (t) => {
  const broadcast = new Broadcast(2);
  const [early, late] = [broadcast.subscribe(), broadcast.subscribe()];
  broadcast.send('a');
  await early.recv();
  const waiting = early.recv();
  t.is(await late.recv(), 'a');
  broadcast.send('b');
  t.is(await waiting, 'b');
});

test("a loop that never has to wait leaves room for the event loop and the worker's other tasks", async (t) => {
  const [runtime, progress] = [runtimeFor(t, 1), counter()];
  await t.notThrowsAsync(
    Promise.all([runtime.spawn(churn, new Channel(1), progress), runtime.spawn(arriveAfter, progress, 1)]),
  );
});
