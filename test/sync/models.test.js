import { deepStrictEqual } from 'node:assert';
import test from 'ava';
import * as fc from 'fast-check';
import { Barrier, Broadcast, Channel, Semaphore, select } from 'pilfer';
import { checkSteps, outcomeOf, settle, track } from './helpers.js';

const CLOSED = { error: 'ERR_CHANNEL_CLOSED' };
const sizes = fc.integer({ min: 1, max: 5 });
const values = fc.oneof(
  fc.integer(),
  fc.string(),
  fc.nat(9000).map((length) => ({ text: 'x'.repeat(length) })),
  fc.constant(undefined),
);
const stepsOf = (weights) =>
  fc.record({
    kind: fc.constantFrom(...Object.entries(weights).flatMap(([kind, weight]) => Array(weight).fill(kind))),
    value: values,
    pick: fc.nat(11),
  });

/** Pairs each real wait with the outcome that the model expects of it. */
class Waits {
  all = [];

  start(kind, begin, details) {
    this.all.push({ kind, real: track(begin), expected: 'pending', ...details });
  }

  pending(kind) {
    return this.all.filter((wait) => wait.expected === 'pending' && (kind === undefined || wait.kind === kind));
  }

  cancel(pick) {
    const wait = this.pending()[pick % this.pending().length];
    wait?.real.cancel();
    if (wait !== undefined) wait.expected = { error: 'cancelled' };
  }

  async compare(view = ({ real }) => real.outcome) {
    await settle();
    deepStrictEqual(
      this.all.map(view),
      this.all.map(({ expected }) => expected),
    );
  }
}

/** Runs the steps against a channel and a plain array. `recv` says how to receive. */
async function checkChannel(recv, capacity, steps) {
  const channel = new Channel(capacity);
  const [held, waits] = [[], new Waits()];
  let isClosed = false;
  const advance = () => {
    const [[sender], [receiver]] = [waits.pending('send'), waits.pending('recv')];
    if (sender && isClosed) sender.expected = CLOSED;
    else if (sender && held.length < capacity) sender.expected = { value: void held.push(sender.value) };
    else if (receiver && held.length > 0) receiver.expected = { value: held.shift() };
    else if (receiver && isClosed) receiver.expected = CLOSED;
    else return false;
    return true;
  };
  const actions = {
    send: ({ value }) => waits.start('send', (options) => channel.send(value, options), { value }),
    recv: () => waits.start('recv', (options) => recv(channel, options)),
    cancel: ({ pick }) => waits.cancel(pick),
    close() {
      channel.close();
      isClosed = true;
    },
    trySend({ value }) {
      const expected = isClosed ? CLOSED : { value: held.length < capacity && held.push(value) > 0 };
      deepStrictEqual(
        outcomeOf(() => channel.trySend(value)),
        expected,
      );
    },
    tryRecv() {
      const ifEmpty = isClosed ? CLOSED : { value: undefined };
      deepStrictEqual(
        outcomeOf(() => channel.tryRecv()),
        held.length > 0 ? { value: { value: held.shift() } } : ifEmpty,
      );
    },
  };
  for (const step of steps) {
    actions[step.kind](step);
    while (advance());
    deepStrictEqual(channel.size, held.length);
  }
  await waits.compare();
}

const channelSteps = stepsOf({ send: 12, recv: 12, trySend: 5, tryRecv: 5, cancel: 5, close: 1 });

test('a channel behaves as a bounded array with two queues', async (t) => {
  const recv = (channel, options) => channel.recv(options);
  await t.notThrowsAsync(checkSteps(sizes, channelSteps, checkChannel.bind(undefined, recv)));
});

test('a select of one live channel, named twice, behaves as its recv', async (t) => {
  const closed = new Channel(1);
  closed.close();
  const recv = async (channel, options) => (await select([channel, closed, channel], options)).value;
  await t.notThrowsAsync(checkSteps(sizes, channelSteps, checkChannel.bind(undefined, recv)));
});

test('a semaphore grants requests of any size strictly in order', async (t) => {
  const property = async (total, steps) => {
    const semaphore = new Semaphore(total);
    const [holders, waits] = [[], new Waits()];
    let free = total;
    for (const { kind, pick } of steps) {
      const permits = 1 + (pick % total);
      if (kind === 'acquire') waits.start(kind, (options) => semaphore.acquire({ ...options, permits }), { permits });
      if (kind === 'cancel') waits.cancel(pick);
      if (kind === 'try') {
        const guard = semaphore.tryAcquire({ permits });
        deepStrictEqual(guard !== undefined, permits <= free && waits.pending().length === 0);
        guard?.release();
      }
      if (kind === 'release' && holders.length > 0) {
        const [holder] = holders.splice(pick % holders.length, 1);
        holder.real.outcome.value.release();
        free += holder.permits;
      }
      for (let [first] = waits.pending(); first?.permits <= free; [first] = waits.pending()) {
        first.expected = 'held';
        free -= first.permits;
        holders.push(first);
      }
      await waits.compare(({ real }) => (real.outcome.value ? 'held' : real.outcome));
      deepStrictEqual(semaphore.available, free);
    }
  };
  await t.notThrowsAsync(checkSteps(sizes, stepsOf({ acquire: 4, release: 3, cancel: 1, try: 1 }), property));
});

test('a barrier counts only the waits that have not been cancelled', async (t) => {
  const property = async (parties, steps) => {
    const [barrier, waits] = [new Barrier(parties), new Waits()];
    for (const { kind, pick } of steps) {
      if (kind === 'cancel') waits.cancel(pick);
      else waits.start(kind, (options) => barrier.wait(options));
      const round = waits.pending();
      if (round.length < parties) continue;
      for (const wait of round) wait.expected = { value: { isLeader: wait === round.at(-1) } };
    }
    await waits.compare();
  };
  await t.notThrowsAsync(checkSteps(sizes, stepsOf({ wait: 3, cancel: 1 }), property));
});

test('a broadcast behaves as a log of which each subscriber sees the end', async (t) => {
  const property = async (capacity, steps) => {
    const [broadcast, log, readers] = [new Broadcast(capacity), [], []];
    const expect = (reader) => {
      if (reader.next === log.length) return { value: undefined };
      if (reader.next >= log.length - capacity) return { value: { value: log[reader.next++] } };
      reader.next = log.length - capacity;
      return { error: 'ERR_LAGGED' };
    };
    for (const { kind, value, pick } of steps) {
      const reader = readers[pick % readers.length];
      if (kind === 'subscribe') readers.push({ subscription: broadcast.subscribe(), next: log.length });
      if (kind === 'send') broadcast.send(log[log.push(value) - 1]);
      if (kind !== 'recv' || reader === undefined) continue;
      deepStrictEqual(
        outcomeOf(() => reader.subscription.tryRecv()),
        expect(reader),
      );
    }
  };
  await t.notThrowsAsync(checkSteps(sizes, stepsOf({ subscribe: 1, send: 4, recv: 5 }), property));
});
