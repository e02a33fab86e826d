import test from 'ava';
import * as fc from 'fast-check';
import { DataCloneError, parallel, Strand, scope, sharedArray, TimeoutError, transfer } from 'pilfer';
import { counter, countOf, until } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

const numbers = (length) => times(length, (n) => n);
const on = (t, task, options) => task.with({ runtime: runtimeFor(t, 2, options) });
const stalling = () => ({ started: counter(), stopped: counter() });

const SOURCES = {
  array: (items) => items,
  iterator: (items) => items.values(),
  async *asynchronous(items) {
    yield* items;
  },
};

test('map and stream agree with a sequential loop', async (t) => {
  const paced = on(t, tasks.paced);
  const run = fc.record({
    pace: fc.constantFrom('none', 'microtask', 'timer', 'block'),
    value: fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(undefined, -0, 1n)),
    repeats: fc.integer({ min: 1, max: 300 }),
  });
  const property = fc.property(
    fc.array(run, { maxLength: 6 }),
    fc.constantFrom(...Object.values(SOURCES)),
    fc.constantFrom(undefined, 1, 3, 100, Infinity),
    fc.boolean(),
    async (runs, source, concurrency, ordered) => {
      const items = runs.flatMap(({ pace, value, repeats }) =>
        times(pace === 'timer' || pace === 'block' ? 2 : repeats, (n) => ({ pace, value: n % 2 ? n : value })),
      );
      const expected = structuredClone(items.map(({ value }) => value));
      t.deepEqual(await parallel.map(source(items), paced, { concurrency }), expected);

      const streamed = [];
      for await (const result of parallel.stream(source(items), paced, { concurrency, ordered })) streamed.push(result);
      if (!ordered) streamed.sort((a, b) => a.index - b.index);
      t.deepEqual(
        streamed,
        expected.map((value, index) => ({ index, value })),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test('quick items are batched, and progress counts them all', async (t) => {
  const runtime = runtimeFor(t, 2);
  let last;
  const onProgress = (...progress) => {
    last = progress;
  };
  await parallel.map(numbers(50_000), tasks.echo.with({ runtime }), { onProgress });
  t.deepEqual(last, [50_000, 50_000]);
  t.true(runtime.metrics().spawned < 10_000);
  await parallel.map(numbers(3).values(), tasks.echo.with({ runtime }), { onProgress });
  t.deepEqual(last, [3, undefined]);
});

test('slow items that follow quick ones are spread over the workers', async (t) => {
  const items = times(5100, (n) => n >= 5000);
  const workers = await parallel.map(items, on(t, tasks.quickUnlessSlow).bind(sharedArray(Int32Array, 2)));
  t.is(new Set(workers.slice(5000)).size, 2);
});

test('concurrency is reached and never passed', async (t) => {
  const overlap = on(t, tasks.overlap).bind({ started: counter(), running: counter(), quorum: 20 });
  t.is(Math.max(...(await parallel.map(numbers(500), overlap, { concurrency: 20 }))), 20);
});

test('each item and each result is a copy of its own, made as it is produced', async (t) => {
  const runtime = runtimeFor(t, 2);
  const inner = { count: 0 };
  function* mutating() {
    for (; inner.count < 3000; inner.count++) yield { inner };
  }
  t.deepEqual(await parallel.map(mutating(), tasks.bump.with({ runtime })), numbers(3001).slice(1));
  t.deepEqual((await parallel.map(numbers(3000), tasks.reuseScratch.with({ runtime }))).flat(), numbers(3000));
});

test('items and results can be moved or shared', async (t) => {
  const runtime = runtimeFor(t, 2);
  const items = times(50, (n) => transfer(Uint8Array.of(n)));
  const moved = await parallel.map(items, tasks.giveBack.with({ runtime }));
  t.deepEqual([...Buffer.concat(moved)], numbers(50));
  t.is(Buffer.concat(items.filter(({ length }) => length > 0)).length, 0);

  const shared = counter();
  for (const view of await parallel.map(Array(200).fill(shared), tasks.echo.with({ runtime }))) view[0]++;
  t.is(countOf(shared), 200);
});

test('a failure keeps its class and says which item failed', async (t) => {
  const runtime = runtimeFor(t, 2);
  const failure = async (items, task, expected) =>
    (await t.throwsAsync(parallel.map(items, task.with({ runtime })), expected)).itemIndex;
  t.is(await failure(numbers(9000), tasks.failAt.bind(7777), { instanceOf: RangeError, message: 'no 7777' }), 7777);
  t.is(await failure(numbers(9000), tasks.rejectAt.bind(7777), { instanceOf: RangeError }), 7777);
  t.is(await failure([1, { f() {} }], tasks.echo, { instanceOf: DataCloneError, message: /items\[1\]\.f/ }), 1);
  t.is(await failure(numbers(9), tasks.unsendable, { instanceOf: DataCloneError, message: /result\.n/ }), 3);
  t.is(await failure(numbers(3), tasks.crashAt.bind(2), { code: 'ERR_WORKER_CRASHED' }), 2);
});

test('a failure closes the source, and cancels the rest and waits for them', async (t) => {
  const counters = stalling();
  let isClosed = false;
  function* source() {
    try {
      yield* ['stuck', 'fail'];
      for (;;) yield 'fine';
    } finally {
      isClosed = true;
    }
  }
  await t.throwsAsync(parallel.map(source(), on(t, tasks.stall).bind(counters)), { message: 'failed' });
  t.deepEqual([isClosed, countOf(counters.stopped)], [true, 1]);
});

test('what the source or onProgress throws fails the loop', async (t) => {
  const echo = on(t, tasks.echo);
  const error = new Error('broken');
  const fail = () => {
    throw error;
  };
  await t.throwsAsync(parallel.map({ [Symbol.iterator]: () => ({ next: fail }) }, echo), { is: error });
  await t.throwsAsync(parallel.map({ [Symbol.asyncIterator]: () => ({ next: fail }) }, echo), { is: error });
  await t.throwsAsync(parallel.map([1], echo, { onProgress: fail }), { is: error });
});

const CANCELLERS = {
  'its signal': (task, signal) => parallel.map(['stuck'], task, { signal }),
  "its task's signal": (task, signal) => parallel.map(['stuck'], task.with({ signal })),
  'its scope': (task, signal) => scope(() => parallel.map(['stuck'], task), { signal }),
  'the task that runs it': (_, signal, runtime, counters) =>
    scope((s) => s.spawn(tasks.stallInside.with({ runtime }), counters), { signal }),
};

for (const [canceller, start] of Object.entries(CANCELLERS)) {
  test(`a loop is cancelled by ${canceller}`, async (t) => {
    const runtime = runtimeFor(t, 2);
    const counters = stalling();
    const controller = new AbortController();
    const loop = start(tasks.stall.with({ runtime }).bind(counters), controller.signal, runtime, counters);
    await until(counters.started, 1);
    controller.abort(new Error('enough'));
    const error = await t.throwsAsync(loop, { is: controller.signal.reason });
    t.deepEqual([error.itemIndex, countOf(counters.stopped)], [undefined, 1]);
  });
}

test("a task's options apply to each item", async (t) => {
  const runtime = runtimeFor(t, 2);
  const map = (items, task, options) => parallel.map(items, task.with({ runtime, ...options }));
  t.deepEqual(await map(numbers(3000), tasks.add.bind({ amount: 1 })), numbers(3001).slice(1));
  t.is(new Set(await map(numbers(3000), tasks.whereAmI, { key: 'a' })).size, 1);
  t.deepEqual(new Set(await tasks.local.run('a', map, numbers(3000), tasks.readLocal)), new Set(['a']));

  const overlap = tasks.overlap.bind({ started: counter(), running: counter(), quorum: 1 });
  t.deepEqual(new Set(await map(numbers(300), overlap, { strand: new Strand() })), new Set([1]));

  const timedOut = map(['stuck'], tasks.stall.bind(stalling()), { timeout: 5 });
  t.is((await t.throwsAsync(timedOut, { instanceOf: TimeoutError })).itemIndex, 0);
});

test('loops wait for room under maxPending', async (t) => {
  const runtime = runtimeFor(t, 2, { maxPending: 1 });
  const echo = tasks.echo.with({ runtime });
  const [first, second, pieces] = await Promise.all([
    parallel.map(numbers(3000), echo),
    parallel.map(numbers(100), echo, { concurrency: 50 }),
    parallel.range(0, 1, tasks.bounds.with({ runtime })),
  ]);
  t.deepEqual([first, second, pieces], [numbers(3000), numbers(100), [[0, 1]]]);
});

for (const workers of [1, 2]) {
  test(`loops nest inside each other on ${workers} of the workers`, async (t) => {
    t.deepEqual(await parallel.map(numbers(40), tasks.nested.with({ runtime: runtimeFor(t, workers) })), numbers(40));
  });
}

test('bad arguments are named', async (t) => {
  const refuses = (message, ...args) => t.throwsAsync(parallel.map(...args), { message });
  await refuses(/^items must/, 5, tasks.echo);
  await refuses(/^items must/, null, tasks.echo);
  await refuses(/^The task must/, [], (n) => n);
  await refuses(/^options must/, [], tasks.echo, 4);
  for (const concurrency of [0, 1.5, NaN, '4']) await refuses(/^options.concurrency/, [], tasks.echo, { concurrency });
  await refuses(/^options.onProgress/, [], tasks.echo, { onProgress: true });
  await refuses(/^options.signal/, [], tasks.echo, { signal: {} });
  await refuses(/^options.ordered is not an option/, [], tasks.echo, { ordered: true });
  await t.throwsAsync(parallel.stream([], tasks.echo, { ordered: 1 }).next(), { message: /^options.ordered must/ });
});

test('large buffers are copied both ways, and their originals stay usable', async (t) => {
  const items = [1, 2, 3, 4].flatMap((fill) => [Buffer.alloc(3 << 20, fill), fill]);
  const isSame = (result, index) => (index % 2 ? result === items[index] : result.equals(items[index]));
  const results = await parallel.map(items, on(t, tasks.echo));
  t.true(results.length === items.length && results.every(isSame));
  t.true(items.every((item, index) => index % 2 === 1 || item.length === 3 << 20));
});
