import test from 'ava';
import { Barrier, Broadcast, Channel, LaggedError, Mutex, Runtime, RwLock, Semaphore } from 'pilfer';
import { arrive, counter, GIVE_UP_MS, until } from '../runtime/fixtures/rendezvous.js';
import { times } from '../runtime/helpers.js';
import * as tasks from './fixtures/tasks.js';
import { track } from './helpers.js';

const WORKERS = 4;
const runtime = new Runtime({ workers: WORKERS });
test.beforeEach((t) => t.timeout(GIVE_UP_MS));
test.after.always(() => runtime.close({ timeout: 0 }));

const meetingOf = (count) => ({ arrivals: counter(), count });
const idOf = (message) => message.id ?? message;
const byId = (a, b) => idOf(a) - idOf(b);
const messagesOf = (senders, count) => times(senders, (sender) => times(count, (i) => tasks.message(sender, i))).flat();
/** Far quicker than a deep comparison. */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

for (const capacity of [1, 7]) {
  test.serial(`a channel of ${capacity} delivers each message once, and each sender's in order`, async (t) => {
    const [channel, meeting] = [new Channel(capacity), meetingOf(4)];
    const receiving = times(2, () => runtime.spawn(tasks.consume, meeting, channel));
    await Promise.all(times(2, (sender) => runtime.spawn(tasks.produce, meeting, channel, sender, 2000)));
    channel.close();
    const received = await Promise.all(receiving);
    t.true(isSame(received.flat().sort(byId), messagesOf(2, 2000)));
    for (const ids of received.map((messages) => messages.map(idOf))) {
      for (const own of [ids.filter((id) => id < 1e6), ids.filter((id) => id >= 1e6)]) {
        t.true(isSame(own, own.toSorted(byId)));
      }
    }
  });
}

test.serial('selects that keep being cancelled lose no message and repeat none', async (t) => {
  const [channels, meeting] = [times(2, () => new Channel(2)), meetingOf(4)];
  const receiving = times(2, () => runtime.spawn(tasks.consumeFitfully, meeting, channels));
  await Promise.all(channels.map((channel, sender) => runtime.spawn(tasks.produce, meeting, channel, sender, 1500)));
  for (const channel of channels) channel.close();
  t.true(isSame((await Promise.all(receiving)).flat().sort(byId), messagesOf(2, 1500)));
});

test.serial('a subscriber gets each value whole and in order, or is told how many it missed', async (t) => {
  const [broadcast, subscribed] = [new Broadcast(8), counter()];
  const following = times(2, () => runtime.spawn(tasks.follow, broadcast, subscribed));
  await until(subscribed, 2);
  await runtime.spawn(tasks.produce, meetingOf(1), broadcast, 0, 5000);
  broadcast.close();
  for (const events of await Promise.all(following)) {
    let next = 0;
    for (const { value, error } of events) {
      if (error instanceof LaggedError) next += error.missed;
      else if (!isSame(value, tasks.message(0, next++))) t.fail(`value ${next - 1} is wrong: ${error}`);
    }
    t.is(next, 5000);
  }
});

/** Each role is a method and what its holder weighs. Resolves to the most weight seen inside, and a racy count. */
async function contend(lock, roles) {
  const [meeting, inside, total] = [meetingOf(roles.length), counter(), counter()];
  const seen = roles.map((role) => runtime.spawn(tasks.contend, meeting, lock, ...role, inside, total, 500));
  return { most: Math.max(...(await Promise.all(seen))), total: total[0] };
}

test.serial('a mutex has one holder at a time', async (t) => {
  t.deepEqual(await contend(new Mutex(), Array(WORKERS).fill(['lock', 1])), { most: 1, total: WORKERS * 1000 });
});

test.serial('a semaphore has no more holders than permits, and gets them all back', async (t) => {
  const semaphore = new Semaphore(3);
  t.true((await contend(semaphore, Array(WORKERS).fill(['acquire', 1]))).most <= 3);
  t.is(semaphore.available, 3);
});

test.serial('a writer is alone in a read-write lock', async (t) => {
  const [reader, writer] = [
    ['read', 1],
    ['write', 100],
  ];
  t.is((await contend(new RwLock(), [reader, reader, writer, writer])).most, 100);
});

test.serial('a mutex is granted in the order of the calls, whichever threads made them', async (t) => {
  const [mutex, meeting, turns, grants] = [new Mutex(), meetingOf(3), counter(), counter()];
  const plans = [
    [0, 1, 5, 8],
    [2, 4, 9],
    [3, 6, 7],
  ];
  const guard = await mutex.lock();
  const queueing = plans.map((plan) => runtime.spawn(tasks.queueInTurn, meeting, mutex, turns, plan, grants));
  await until(turns, 10);
  guard.release();
  t.is(await mutex.run(() => arrive(grants) - 1), 10);
  t.deepEqual(await Promise.all(queueing), plans);
});

test.serial('a waiter on a busy thread holds up only the permit that it wants', async (t) => {
  const [semaphore, progress] = [new Semaphore(2), counter()];
  const all = await semaphore.acquire({ permits: 2 });
  const waiting = runtime.spawn(tasks.acquireAndBlock, semaphore, progress, false);
  await until(progress, 1);
  all.release();
  await semaphore.acquire();
  t.is(semaphore.tryAcquire(), undefined);
  arrive(progress);
  t.is(await waiting, 'ran');
});

test.serial('a cancelled waiter on a busy thread holds up nobody', async (t) => {
  const [semaphore, progress] = [new Semaphore(1), counter()];
  const guard = await semaphore.acquire();
  const waiting = runtime.spawn(tasks.acquireAndBlock, semaphore, progress, true);
  await until(progress, 1);
  guard.release();
  await semaphore.run(() => arrive(progress));
  t.is(await waiting, 'cancelled');
});

test.serial('a barrier lets nobody through early, and has one leader a round', async (t) => {
  const [barrier, arrivals] = [new Barrier(6), counter()];
  const led = await Promise.all(times(6, () => runtime.spawn(tasks.march, barrier, arrivals, 6, 500)));
  t.is(
    led.reduce((a, b) => a + b),
    500,
  );
});

test.serial("cancelling a task cancels its wait, which takes nothing that is another's", async (t) => {
  const [channel, mutex] = [new Channel(1), new Mutex()];
  const guard = await mutex.lock();
  for (const [target, method] of [
    [channel, 'recv'],
    [mutex, 'lock'],
    [new Barrier(2), 'wait'],
  ]) {
    const progress = counter();
    const wait = track((options) => runtime.spawn(tasks.waitOn.with(options), target, method, progress));
    await until(progress, 1);
    wait.cancel();
    await until(progress, 2);
  }
  guard.release();
  t.truthy(mutex.tryLock());
  await channel.send('kept');
  t.is(await channel.recv(), 'kept');
});

test.serial('a wait that began before its channel left the thread is woken from another', async (t) => {
  const channel = new Channel(1);
  const receiving = channel.recv();
  await runtime.spawn(tasks.call, channel, 'send', 'hello');
  t.is(await receiving, 'hello');
});
