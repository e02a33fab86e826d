import test from 'ava';
import { Broadcast, Channel, Mutex, RwLock, Semaphore, spawnBlocking, WorkerCrashedError } from 'pilfer';
import { Roll } from '../../dist/runtime/roll.js';
import { Word as RingWord } from '../../dist/runtime/sync/ring.js';
import { Seats, Word } from '../../dist/runtime/sync/seats.js';
import { Memory } from '../../dist/scheduler/memory.js';
import { arrive, counter, until } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import { atEveryStep, SteppedMemory } from '../scheduler/stepped-memory.js';
import * as tasks from './tasks.js';

const CRASHED = { instanceOf: WorkerCrashedError };

/** Resolves once a worker has asked, to the function that kills it. */
async function doomed(t, primitive, method, options) {
  const [asked, gate] = [counter(), counter()];
  const ended = t.throwsAsync(runtimeFor(t, 1).spawn(tasks.askThenExit, primitive, method, options, asked, gate));
  await until(asked, 1);
  return () => arrive(gate) && ended;
}

for (const [Lock, method] of [
  [Mutex, 'lock'],
  [RwLock, 'write'],
]) {
  test(`those who wait for a ${Lock.name} are told when its holder dies, and later callers get it`, async (t) => {
    const lock = new Lock();
    const kill = await doomed(t, lock, method);
    const waits = times(3, () => t.throwsAsync(lock[method](), CRASHED));
    t.false(lock.poisoned);
    await Promise.all([kill(), ...waits]);
    (await lock[method]()).release();
    t.true(lock.poisoned);
  });
}

test('a lock that nobody was waiting for is free once its holder has died', async (t) => {
  const mutex = new Mutex();
  await (await doomed(t, mutex, 'lock'))();
  t.truthy(mutex.tryLock());
});

test("a dead reader's lock goes to the writer that was waiting", async (t) => {
  const lock = new RwLock();
  const kill = await doomed(t, lock, 'read');
  await Promise.all([lock.write(), kill()]);
  t.false(lock.poisoned);
});

test("a dead worker's permits return", async (t) => {
  const semaphore = new Semaphore(3);
  const kill = await doomed(t, semaphore, 'acquire', { permits: 3 });
  await Promise.all([semaphore.acquire(), kill()]);
  t.is(semaphore.available, 2);
});

test('a dead waiter holds up nobody behind it', async (t) => {
  const mutex = new Mutex();
  const guard = await mutex.lock();
  const kill = await doomed(t, mutex, 'lock');
  const behind = mutex.lock();
  await kill();
  guard.release();
  await behind;
  t.false(mutex.poisoned);
});

test('a blocking thread that is stopped by force gives up its lock', async (t) => {
  const [mutex, held, controller] = [new Mutex(), counter(), new AbortController()];
  spawnBlocking(tasks.lockThenSpin.with({ runtime: runtimeFor(t, 1), signal: controller.signal }), mutex, held);
  await until(held, 1);
  const waiting = mutex.lock();
  controller.abort();
  await t.throwsAsync(waiting, CRASHED);
});

test('a worker that close cuts off gives up its lock', async (t) => {
  const [runtime, mutex, held] = [runtimeFor(t, 1), new Mutex(), counter()];
  const cutOff = t.throwsAsync(runtime.spawn(tasks.lockThenSpin, mutex, held));
  await until(held, 1);
  await Promise.all([t.throwsAsync(mutex.lock(), CRASHED), runtime.close({ timeout: 0 }), cutOff]);
});

for (const method of ['send', 'trySend']) {
  test.serial(`${method} goes on after a thread dies in mid-send, whose message is never seen`, async (t) => {
    const [runtime, channel, stalled] = [runtimeFor(t, 1), new Channel(2), counter()];
    const [lost, sent] = ['lost', 'sent'].map((word) => word.repeat(100_000));
    const cutOff = t.throwsAsync(runtime.spawn(tasks.stallInSend, channel, lost, stalled));
    await until(stalled, 1);
    runtime.close({ timeout: 0 });
    await cutOff;
    t.not(await channel[method](sent), false);
    t.true((await channel.recv()) === sent);
    t.is(channel.size, 0);
  });
}

test('a subscriber that is billions of values behind is told how many it missed', async (t) => {
  const broadcast = new Broadcast(1);
  const subscription = broadcast.subscribe();
  const { memory } = broadcast.state;
  for (let era = 0; era < 4; era++) {
    // Stands for 2^30 - 8 sends.
    for (const word of [RingWord.Head, RingWord.KnownHead, RingWord.Tail]) memory.add(word, 2 ** 30 - 8);
    for (let count = 0; count < 8; count++) broadcast.send(era);
  }
  await t.throwsAsync(subscription.recv(), { message: new RegExp(`missed ${2 ** 32 - 1} values`) });
  t.is(await subscription.recv(), 3);
});

/** Simulated threads at one semaphore. */
function table(total, seats) {
  const roll = new Roll(new Memory(new SharedArrayBuffer(256)));
  const buffer = new SharedArrayBuffer((Word.Seats + seats * 4) * 4);
  let lastName = 1000;
  return () => {
    const [name, memory] = [++lastName, new SteppedMemory(buffer)];
    roll.enter(name);
    return { memory, seats: new Seats(memory, total, roll, name, () => {}), die: () => roll.strike(name) };
  };
}

test("exactly a dead thread's permits return, whichever step was its last", (t) => {
  atEveryStep((step) => {
    const join = table(5, 4);
    const [victim, holder, heir] = times(3, join);
    holder.seats.take(2, undefined);
    const died = victim.memory.kill(step, () => {
      victim.seats.want(3, 1);
      victim.seats.take(3, 1);
      victim.seats.want(0, 0);
      victim.seats.give(3);
    });
    victim.die();
    t.deepEqual([heir.seats.take(4, undefined), heir.seats.take(3, undefined)], [false, true], `step ${step}`);
    return died;
  });
});

test('a thread that dies in a race for a lock poisons it only if it had won', (t) => {
  atEveryStep((pausedAt) => {
    let paused;
    atEveryStep((step) => {
      const [rival, victim] = times(2, table(1, 2));
      let [died, hadWon] = [false, false];
      const race = () => {
        died = victim.memory.kill(step, () => (hadWon = victim.seats.take(1, undefined)));
      };
      paused = rival.memory.pause(pausedAt, () => rival.seats.take(1, undefined), race);
      victim.die();
      rival.seats.evictDead();
      t.is(rival.memory.load(Word.Losses), Number(hadWon), `steps ${pausedAt} and ${step}`);
      return died || step === 0;
    });
    return paused;
  });
});

test('one of two threads gets the last permit, wherever the first is interrupted', (t) => {
  for (const seats of [1, 2]) {
    atEveryStep((step) => {
      const [first, second] = times(2, table(1, seats));
      const taken = [];
      const take = (thread) => () => taken.push(thread.seats.take(1, undefined));
      const paused = first.memory.pause(step, take(first), take(second));
      t.is(taken.filter(Boolean).length, 1, `step ${step}`);
      return paused;
    });
  }
});

test('threads that find no seat still get permits, and no more than there are', (t) => {
  const threads = times(4, table(3, 1));
  t.deepEqual(
    threads.map(({ seats }) => seats.take(1, undefined)),
    [true, true, true, false],
  );
  threads[1].seats.give(1);
  t.true(threads[3].seats.take(1, undefined));
});
