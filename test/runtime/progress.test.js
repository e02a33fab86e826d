/** Each of these hangs, and so fails, unless the threads really make the progress that its name says. */

import test from 'ava';
import { Runtime, spawn } from 'pilfer';
import { arrive, blockUntil, counter, countOf, until } from './fixtures/rendezvous.js';
import * as tasks from './fixtures/tasks.js';
import { printed, program, runtimeFor, times } from './helpers.js';

test('workers start, load, spawn and finish tasks while the main thread is blocked', async (t) => {
  const result = await program(() => {
    const done = counter();
    for (let n = 0; n < 1000; n++) spawn(tasks.fibThenSignal, 5, done);
    blockUntil(done, 1000);
  });
  t.deepEqual(result, printed());
});

test('tasks with plain data need no postMessage, on any thread', async (t) => {
  const { stdout } = await program(async () => {
    const [runtime, posts, installed] = [new Runtime({ workers: 2 }), counter(), counter()];
    const installing = [0, 1].map(() => runtime.spawn(tasks.countPosts, posts, installed, 3));
    tasks.countPosts.fn(posts, installed, 3);
    await Promise.all(installing);
    const data = { text: 'é'.repeat(10_000), list: [1, 2.5, null], nested: { flag: true }, bytes: new Uint8Array(100) };
    await Promise.all(Array.from({ length: 200 }, () => runtime.spawn(tasks.relay, tasks.echo, data)));
    await runtime.spawn(tasks.fib, 15);
    console.log(countOf(posts));
  });
  // Node sets up each worker's stdio with a few, and sharing the counters takes a few more.
  t.true(Number.parseInt(stdout, 10) < 50, `messages for over 2,000 tasks: ${stdout}`);
});

for (const children of [1, 10, 5000]) {
  test(`a stuck worker loses all of its children to a thief when it has ${children}`, async (t) => {
    const runtime = runtimeFor(t, 2);
    t.is((await runtime.spawn(tasks.blockOnChildren, children)).length, children);
    t.true(runtime.metrics().workers.some(({ steals }) => steals > 0));
  });
}

for (const awaited of ['a timer', 'a child']) {
  test(`a worker stuck after awaiting ${awaited} loses its children to a thief`, async (t) => {
    const runtime = runtimeFor(t, 2);
    for (const children of [1, 10, 1]) {
      t.is((await runtime.spawn(tasks.resumeThenBlockOnChildren, children, awaited)).length, children);
    }
  });
}

test('outside tasks never wait behind a stuck one while a worker is free', async (t) => {
  const runtime = runtimeFor(t, 2);
  for (let round = 0; round < 20; round++) {
    const ran = counter();
    await Promise.all(
      times(100, (n) => (n === round ? runtime.spawn(tasks.meet, ran, 100) : runtime.spawn(tasks.signal, ran))),
    );
  }
  t.pass();
});

test('every worker wakes for a task, round after round', async (t) => {
  const [runtime, arrivals] = [runtimeFor(t, 4), counter()];
  for (let round = 1; round <= 100; round++) {
    await Promise.all(times(4, () => runtime.spawn(tasks.meet, arrivals, 4 * round)));
  }
  t.pass();
});

test('a worker does not hoard tasks that await and then compute', async (t) => {
  const [runtime, held, gate] = [runtimeFor(t, 2), counter(), counter()];
  const resumed = counter();
  // One worker is let loose on the whole queue, and the other only when a task has resumed.
  const holders = [gate, resumed].map((release) => runtime.spawn(tasks.hold, held, release));
  await until(held, 2);
  const batch = times(100, () => runtime.spawn(tasks.resumeThenMeet, resumed));
  arrive(gate);
  t.is(new Set(await Promise.all(batch)).size, 2);
  await Promise.all(holders);
});

for (const workers of [1, 2]) {
  test(`1,000 tasks that all wait for each other finish when workers is ${workers}`, async (t) => {
    const [runtime, arrivals] = [runtimeFor(t, workers), counter()];
    await Promise.all(times(1000, () => runtime.spawn(tasks.meetAsync, arrivals, 1000)));
    await Promise.all(times(1000, () => runtime.spawn(tasks.relay, tasks.meetAsync, arrivals, 2000)));
    t.pass();
  });
}

test('a flood of nested spawns does not starve a task from outside', async (t) => {
  const [runtime, arrivals] = [runtimeFor(t, 1), counter()];
  const flood = runtime.spawn(tasks.flood, arrivals, 1);
  while (runtime.metrics().completed < 1000) await new Promise(setImmediate);
  await t.notThrowsAsync(Promise.all([flood, runtime.spawn(tasks.signal, arrivals)]));
});

test('a flood of nested spawns does not starve an older sibling', async (t) => {
  await t.notThrowsAsync(runtimeFor(t, 1).spawn(tasks.floodOverOlderChild));
});

/** Spawns from this thread, as fast as results come back, until `count` have arrived. */
function floodFromOutside(runtime, arrivals, count) {
  return Promise.all(
    times(200, async () => {
      while (countOf(arrivals) < count) await runtime.spawn(tasks.echo);
    }),
  );
}

test('a flood from outside does not starve nested spawns', async (t) => {
  const [runtime, done] = [runtimeFor(t, 1), counter()];
  await t.notThrowsAsync(
    Promise.all([floodFromOutside(runtime, done, 1), runtime.spawn(tasks.fibThenSignal, 10, done)]),
  );
});

for (const [load, apply] of Object.entries({
  'is idle': (runtime) => runtime.ready(),
  'is flooded with nested spawns': (runtime, ...stop) => runtime.spawn(tasks.flood, ...stop),
  'is flooded from outside': floodFromOutside,
})) {
  for (const [thread, tick] of Object.entries({
    'a worker': (runtime, ...args) => runtime.spawn(tasks.tick, ...args),
    'the spawning thread': (_, ...args) => tasks.tick.fn(...args),
  })) {
    test(`an interval on ${thread} keeps ticking while the runtime ${load}`, async (t) => {
      const [runtime, ticks] = [runtimeFor(t, 1), counter()];
      await runtime.spawn(tasks.echo);
      await t.notThrowsAsync(Promise.all([tick(runtime, ticks, 10), apply(runtime, ticks, 10)]));
    });
  }
}
