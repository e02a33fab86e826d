import test from 'ava';
import { TaskRecord } from '../../dist/scheduler/layout.js';
import { add, descend, echo, fib } from '../runtime/fixtures/tasks.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import { nest } from './tasks.js';

test('copied data of 2 GiB in all is refused before it is copied', async (t) => {
  const runtime = runtimeFor(t, 1);
  const strings = Array(2048).fill('x'.repeat(2 ** 20));
  await t.throwsAsync(runtime.spawn(echo, strings), { code: 'ERR_DATA_CLONE', message: /args\[0\]\[2047\].*2 GiB/ });
  t.is(await runtime.spawn(add, 1, 2), 3);
});

test('1,000 levels of nesting travel, and too many are refused at whichever end has no stack for them', async (t) => {
  const runtime = runtimeFor(t, 1, { resourceLimits: { stackSizeMb: 64 } });
  const TOO_DEEP = { code: 'ERR_DATA_CLONE', message: /nested too deeply/ };
  await t.throwsAsync(runtime.spawn(echo, nest.fn(100_000)), TOO_DEEP);
  await t.throwsAsync(runtime.spawn(nest, 30_000), TOO_DEEP);
  t.is(JSON.stringify(await runtime.spawn(echo, nest.fn(1000))).length, 2000);
});

test('endless recursion is refused before it fills a small heap, and the worker lives', async (t) => {
  const runtime = runtimeFor(t, 1, { resourceLimits: { maxOldGenerationSizeMb: 48, maxYoungGenerationSizeMb: 8 } });
  await t.throwsAsync(runtime.spawn(descend, 1e9), { code: 'ERR_QUEUE_FULL', message: /heap is nearly full/ });
  t.is(await runtime.spawn(fib, 10), 55);
});

test('a thread that spawns all that it may leaves records for the others', async (t) => {
  const runtime = runtimeFor(t, 1);
  const { memory, layout } = runtime.start().spawner.arena;
  // Stands for the millions that other threads have taken.
  memory.store(layout.records.used, layout.records.words - 8192 * TaskRecord.Words);
  const outcomes = await Promise.allSettled(times(8192, () => runtime.spawn(add, 1, 2)));
  t.is(
    outcomes.findIndex(({ reason }) => reason?.code === 'ERR_QUEUE_FULL'),
    7168,
  );
  t.is(await runtime.spawn(descend, 500), 500);
});
