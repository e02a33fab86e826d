import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { defaultRuntime, Runtime, spawn, spawnBlocking, task } from 'pilfer';
import { backends } from 'pilfer/poller';
import { arrive, blockUntil, counter, countOf, until } from '../runtime/fixtures/rendezvous.js';

/** Calls a method that gives a guard, or waits for one, and ends its thread once the gate opens. */
export const askThenExit = task(import.meta, async (primitive, method, options, asked, gate) => {
  primitive[method](options);
  arrive(asked);
  await until(gate, 1);
  process.exit(7);
});

export const lockThenSpin = task(import.meta, async (mutex, held) => {
  await mutex.lock();
  arrive(held);
  for (;;);
});

/** Stops in the middle of a send, just before the message would be published. */
export const stallInSend = task(import.meta, (channel, value, stalled) => {
  const { store } = Atomics;
  Atomics.store = (words, index, word) => {
    if (words.buffer !== channel.state.memory.buffer) return store(words, index, word);
    arrive(stalled);
    for (;;);
  };
  channel.send(value);
});

/** Spawns a child that only another worker can start, and dies once that has begun and the gate is open. */
export const spawnAwayThenExit = task(import.meta, async (child, started, gate, ...args) => {
  spawn(child, started, ...args);
  // A strand queues its task from a microtask.
  await null;
  blockUntil(started, 1);
  blockUntil(gate, 1);
  process.exit(7);
});

export const spawnThenExit = task(import.meta, (child, ...args) => {
  spawn(child, ...args);
  process.exit(7);
});

export const spawnInStrandThenExit = task(import.meta, (strand, child, ...args) => {
  spawn(child.with({ strand }), ...args);
  process.exit(7);
});

export const receive = task(import.meta, (channel) => channel.recv());

/** Returns its last argument once the gate opens. */
export const echoLater = task(import.meta, (started, gate, value) => {
  arrive(started);
  blockUntil(gate, 1);
  return value;
});

/** Dies as it takes the socket back. */
export const exitAtBlockingResult = task(import.meta, (child, socket) => {
  exitAtNativeCall.fn('adopt', 'before', counter());
  return spawnBlocking(child, socket);
});

export const spawnBlockingThenExit = task(import.meta, async (starts, started, ...args) => {
  spawnBlocking(echoLater, started, ...args);
  await until(started, starts);
  process.exit(7);
});

/** Each of these waits in its own way until it is cancelled, and then signals. */
export const children = {
  computes: task(import.meta, function (started, stopped) {
    arrive(started);
    while (!this.cancelled);
    arrive(stopped);
  }),
  'waits for its signal': task(import.meta, async function (started, stopped) {
    const aborted = once(this.signal, 'abort');
    arrive(started);
    await aborted;
    if (this.signal.reason.code === 'ERR_WORKER_CRASHED') arrive(stopped);
  }),
  'waits on a channel': task(import.meta, async (started, stopped, channel) => {
    await setTimeout(1);
    arrive(started);
    await channel.recv().catch(() => arrive(stopped));
  }),
  'waits for a child of its own': task(import.meta, (...args) => spawn(children['waits on a channel'], ...args)),
};

/** Ignores its cancellation until the gate opens. */
export const occupy = task(import.meta, async (started, inside, gate) => {
  arrive(inside);
  arrive(started);
  await until(gate, 1);
  Atomics.sub(inside, 0, 1);
});

export const read = task(import.meta, countOf);

export const failOnceOpen = task(import.meta, async (started, gate) => {
  arrive(started);
  await until(gate, 1);
  throw new Error('Nobody is left to hear this');
});

export const leaveRejection = task(import.meta, () => void Promise.reject(new Error('stray rejection')));

export const leaveException = task(import.meta, (started) => {
  setImmediate(() => {
    throw new Error('stray exception');
  });
  if (started === undefined) return;
  arrive(started);
  return new Promise(() => {});
});

export const cancelInGuestRuntime = task(import.meta, async () => {
  const [runtime, controller] = [new Runtime(), new AbortController()];
  runtime.spawn(read.with({ signal: controller.signal }), counter());
  controller.abort();
  await runtime.close();
});

/** Takes a block of the heap and dies before any record names it. */
export const exitInAllocation = task(import.meta, () => {
  defaultRuntime().start().spawner.payloads.heap.allocate(1000, 4096);
  process.exit(7);
});

/** Has the first worker that next makes that call to the addon die, just before or just after it. */
export const exitAtNativeCall = task(import.meta, (name, when, calls) => {
  backends();
  const original = globalThis.addon[name];
  globalThis.addon[name] = (...args) => {
    if (when === 'before' && arrive(calls) === 1) process.exit(7);
    const result = original(...args);
    const isEmpty = name === 'collect' && result <= 0;
    return !isEmpty && arrive(calls) === 1 ? process.exit(7) : result;
  };
});

export const answer = task(import.meta, async (greeting, socket) => {
  const line = await socket.readUntil('\n');
  if (line === null) return;
  if (String(line) === 'exit\n') process.exit(7);
  if (String(line) === 'fail\n') throw new Error('As asked');
  await socket.write(`${greeting.text} ${line}`);
  socket.handOff(answer.bind(greeting));
});

export const nest = task(import.meta, (depth) => {
  let value = [];
  for (let level = 1; level < depth; level++) value = [value];
  return value;
});

/** Has the first worker that next queues a socket's task stall just after that, and die once the gate opens. */
export const exitAfterQueueing = task(import.meta, (calls, gate) => {
  const { member } = defaultRuntime().start().spawner;
  const { readyLane } = member;
  const push = readyLane.push.bind(readyLane);
  readyLane.push = (task) => {
    push(task);
    if (arrive(calls) > 1) return;
    member.parking.wakeWorkers();
    blockUntil(gate, 1);
    process.exit(7);
  };
});

export const waitOnBound = task(import.meta, async (channel, started, stopped) => {
  if (started === undefined) return;
  arrive(started);
  await channel.recv().catch(() => arrive(stopped));
});

export const delegate = task(import.meta, (started, stopped, child) => spawn(child, started, stopped));

/** Binds a task that this thread has received but never run, and says whether the result is known to hold a channel. */
export const rebindsChannel = task(import.meta, (child) => delegate.bind(child).bindings[0].snapshot.hasPrimitive);
