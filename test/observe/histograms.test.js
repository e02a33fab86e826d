import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import * as fc from 'fast-check';
import { connect, listen } from 'pilfer/net';
import { Arena } from '../../dist/runtime/arena.js';
import { readHistogram, record } from '../../dist/runtime/observe/histogram.js';
import { PerWorker, Sample } from '../../dist/runtime/observe/layout.js';
import { Sampler } from '../../dist/runtime/observe/sampler.js';
import { Body } from '../../dist/runtime/transport/body.js';
import * as tasks from '../runtime/fixtures/tasks.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import { busy, reply, sleeper, spawnThenCompute } from './tasks.js';

const longerThan = ({ buckets }, ms) => buckets.reduce((sum, { upToMs, count }) => sum + (upToMs >= ms ? count : 0), 0);

test('each of a few tasks is counted, by how long it waited and how long it ran', async (t) => {
  const runtime = runtimeFor(t, 1);
  await runtime.spawn(busy, 0);
  const start = performance.now();
  await Promise.all([runtime.spawn(busy, 40), ...times(8, () => runtime.spawn(sleeper, 11))]);
  await t.throwsAsync(runtime.spawn(tasks.fail, 'error'));
  const elapsed = performance.now() - start;
  await runtime.close();
  const { queueWait, runTime } = runtime.metrics();
  t.deepEqual([queueWait.count, runTime.count], [11, 11]);
  t.true(runTime.p50Ms >= 10 && runTime.maxMs >= 40 && longerThan(runTime, elapsed * 1.1) <= 1);
  t.true(queueWait.meanMs > 0);
});

test('a task behind a long one has waited for it', async (t) => {
  const runtime = runtimeFor(t, 1);
  await runtime.spawn(sleeper, 0);
  const before = longerThan(runtime.metrics().queueWait, 30);
  await runtime.spawn(spawnThenCompute, 30);
  t.true(longerThan(runtime.metrics().queueWait, 30) > before);
});

test('a flood is sampled thinly and without bias, even if every other task is special', (t) => {
  const arena = new Arena(1);
  const [sampler, task, half] = [new Sampler(arena), arena.layout.records.start, 10_000_000];
  const estimates = [0, 0];
  let samples = 0;
  for (let index = 0; index < 2 * half; index++) {
    arena.memory.set(task + Body.Context, 0);
    sampler.consider(task);
    if (arena.memory.get(task + Body.Context) === 0) continue;
    estimates[index % 2] += arena.floats[arena.observe.sample(task, Sample.Weight)];
    samples++;
  }
  // Ten standard deviations.
  for (const estimate of estimates) t.true(Math.abs(estimate - half) < 10 * Math.sqrt(half * 1024), `${estimate}`);
  t.true(samples < half / 10);
});

test('sampled tasks count for those that were not, and the tasks after a flood are each counted again', async (t) => {
  const runtime = runtimeFor(t, 2);
  await runtime.spawn(tasks.fib, 26);
  await Promise.all(times(20_000, () => runtime.spawn(tasks.echo, 1)));
  const { spawned, runTime } = runtime.metrics();
  t.true(Math.abs(runTime.count - spawned) < 10 * Math.sqrt(spawned * 1024), `${runTime.count} of ${spawned}`);
  for (let pause = 0; pause < 2; pause++) await setTimeout(250).then(() => runtime.spawn(tasks.echo));
  const before = runtime.metrics().runTime.count;
  for (let count = 0; count < 5; count++) await runtime.spawn(tasks.echo);
  t.is(runtime.metrics().runTime.count - before, 5);
});

test('waiting for a socket is not waiting for a worker', async (t) => {
  const runtime = runtimeFor(t, 1);
  await runtime.ready();
  const listener = await listen({ port: 0 });
  listener.serve(reply.with({ runtime }));
  const exchange = async () => {
    const socket = await connect(listener.address);
    await socket.write('ping');
    await socket.read();
    socket.close();
  };
  await exchange();
  await setTimeout(3000);
  const before = runtime.metrics().queueWait;
  await exchange();
  const after = runtime.metrics().queueWait;
  t.true(after.count > before.count);
  t.is(longerThan(after, 2900), longerThan(before, 2900));
});

test('percentiles are never low, and at most 9% high', async (t) => {
  const durations = fc.array(fc.double({ min: 1e-4, max: 1e8, noNaN: true }), { minLength: 1, maxLength: 200 });
  const arena = new Arena(2);
  const isClose = (values) => {
    arena.floats.fill(0, arena.observe.of(0, 0), arena.observe.of(2, 0));
    for (const [index, ms] of values.entries()) record(arena, index % 2, PerWorker.RunTime, ms, 1);
    const histogram = readHistogram(arena, PerWorker.RunTime);
    const sorted = values.toSorted((a, b) => a - b);
    return [50, 90, 99].every((percent) => {
      const ratio = histogram[`p${percent}Ms`] / sorted[Math.ceil((sorted.length * percent) / 100) - 1];
      return (
        ratio > 1 - 1e-9 && ratio < 1.091 && histogram.count === values.length && histogram.maxMs === sorted.at(-1)
      );
    });
  };
  await t.notThrowsAsync(fc.assert(fc.property(durations, isClose), { seed: 8 }));
});
