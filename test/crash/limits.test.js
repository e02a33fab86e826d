import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import test from 'ava';
import { memoryCaps } from '../../dist/runtime/memory-cap.js';
import { TaskRecord } from '../../dist/scheduler/layout.js';
import { add, descend, echo, fib } from '../runtime/fixtures/tasks.js';
import { program, runtimeFor, times } from '../runtime/helpers.js';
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

test("spawns are refused near a container's memory limit, but not a few of them", async (t) => {
  const { stdout, stderr } = await program(async () => {
    const runtime = new Runtime({ workers: 1 });
    process.constrainedMemory = () => 2 ** 30;
    process.memoryUsage.rss = () => 2 ** 30 - 8192 * 2048;
    const outcomes = await Promise.allSettled(Array.from({ length: 9000 }, () => runtime.spawn(tasks.add, 1, 2)));
    const first = outcomes.findIndex(({ reason }) => reason);
    console.log(first, outcomes[first]?.reason.message, await runtime.spawn(tasks.add, 1, 2));
  });
  t.regex(stdout, /^8\d{3} .*near its memory limit 3$/m, stderr);
});

test('spawns go on in a container whose memory cannot be read for want of a descriptor', async (t) => {
  const { stdout, stderr } = await program(async () => {
    const runtime = new Runtime({ workers: 1 });
    process.constrainedMemory = () => 2 ** 30;
    process.memoryUsage.rss = () => {
      throw Object.assign(new Error('too many open files'), { code: 'EMFILE' });
    };
    console.log((await Promise.all(Array.from({ length: 5000 }, () => runtime.spawn(tasks.add, 1, 2)))).length);
  });
  t.is(stdout, '5000\n', stderr);
});

test('the limits that ulimit sets are read with what counts against each', (t) => {
  const files = (data, space) => (path) =>
    path.endsWith('limits')
      ? `Max data size   ${data}   unlimited   bytes\nMax stack size   8   9   bytes\nMax address space   ${space}   unlimited   bytes`
      : 'VmPeak:\t 9 kB\nVmSize:\t 3 kB\nVmData:\t 2 kB\n';
  const caps = (...args) => memoryCaps(...args).map((cap) => `${cap.used()} of ${cap.limit}`);
  t.deepEqual(caps(files(4096, 8192), 0), ['2048 of 4096', '3072 of 8192']);
  t.deepEqual(caps(files('unlimited', 'unlimited'), 2 ** 64), []);
  t.deepEqual(
    caps(() => undefined, 0),
    [],
  );
});

const onLinux = process.platform === 'linux' ? test : test.skip;

/** Starts a runtime in a process that has that `ulimit`, and returns what it prints. */
async function startUnder(ulimit, workers) {
  const source = `import { Runtime } from 'pilfer';
    await new Runtime({ workers: ${workers} }).ready().then(() => console.log('Ready'), (e) => console.log(e.code, e.message));`;
  const command = ['-c', `ulimit ${ulimit} && exec "$@"`, 'sh', process.execPath, '--input-type=module', '-e', source];
  return (await promisify(execFile)('sh', command)).stdout;
}

onLinux('a runtime that cannot reserve its address space says so', async (t) => {
  t.regex(await startUnder('-d 1000000', 2), /^ERR_MEMORY_ALLOCATION_FAILED .* MiB .*ulimit/);
});

for (const ulimit of ['-d 3000000', '-v 6000000']) {
  onLinux(`under ulimit ${ulimit}, a few workers start and too many are refused`, async (t) => {
    t.is(await startUnder(ulimit, 3), 'Ready\n');
    t.regex(await startUnder(ulimit, 16), /^ERR_MEMORY_ALLOCATION_FAILED .* 19 threads .*fewer workers/);
  });
}
