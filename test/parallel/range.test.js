import test from 'ava';
import * as fc from 'fast-check';
import { parallel, Strand, sharedArray, TimeoutError } from 'pilfer';
import { counter, until } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

test('the pieces cover the range once, in order', async (t) => {
  const property = fc.property(
    fc.constantFrom(runtimeFor(t, 1), runtimeFor(t, 3)),
    fc.constantFrom({}, { key: 1 }, { strand: new Strand() }, { priority: 'low' }),
    fc.integer(),
    fc.oneof(fc.nat(20), fc.nat()),
    async (runtime, options, start, length) => {
      let next = start;
      for (const [lo, hi] of await parallel.range(start, start + length, tasks.bounds.with({ runtime, ...options }))) {
        t.true(lo === next && hi > lo);
        next = hi;
      }
      t.is(next, start + length);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('pieces get bound arguments, then their bounds, then the rest, and write to shared arrays', async (t) => {
  const runtime = runtimeFor(t, 2);
  const bound = tasks.allArguments.with({ runtime }).bind({ a: 1 }, 'b');
  for (const list of [['c'], times(10_000, String)]) {
    t.deepEqual(await parallel.range(0, 1, bound, list, 4), [[{ a: 1 }, 'b', 0, 1, list, 4]]);
  }

  const cells = sharedArray(Int32Array, 1000);
  await parallel.range(0, 1000, tasks.fill.with({ runtime }), { cells }, 2);
  t.deepEqual(
    [...cells],
    times(1000, (n) => 2 * n),
  );
});

test('every idle worker gets a piece', async (t) => {
  const workers = await parallel.range(0, 1000, tasks.meet.with({ runtime: runtimeFor(t, 4) }), counter(), 4);
  t.is(new Set(workers).size, 4);
});

test('a failure says which piece failed, and stops one that is spinning', async (t) => {
  const loop = parallel.range(0, 2, tasks.spinAtZero.with({ runtime: runtimeFor(t, 2) }), counter(), true);
  t.deepEqual((await t.throwsAsync(loop, { instanceOf: RangeError })).itemRange, [1, 2]);
});

test("the task's signal cancels the loop, and its timeout applies to a piece", async (t) => {
  const spin = tasks.spinAtZero.with({ runtime: runtimeFor(t, 2) });
  const controller = new AbortController();
  const started = counter();
  const loop = parallel.range(0, 2, spin.with({ signal: controller.signal }), started, false);
  await until(started, 1);
  controller.abort(new Error('enough'));
  await t.throwsAsync(loop, { is: controller.signal.reason });

  const timedOut = parallel.range(0, 1, spin.with({ timeout: 5 }), started, false);
  t.deepEqual((await t.throwsAsync(timedOut, { instanceOf: TimeoutError })).itemRange, [0, 1]);
});

test('bad arguments are named', async (t) => {
  const refuses = (code, message, ...args) => t.throwsAsync(parallel.range(...args), { code, message });
  await refuses('ERR_OUT_OF_RANGE', /^start must/, 0.5, 1, tasks.bounds);
  await refuses('ERR_OUT_OF_RANGE', /^end must/, 2, 1, tasks.bounds);
  await refuses('ERR_INVALID_ARG_TYPE', /^end must/, 0, '1', tasks.bounds);
  await refuses('ERR_INVALID_ARG_TYPE', /^The task must/, 0, 1, () => {});
  await refuses('ERR_DATA_CLONE', /args\[0\]\.f/, 0, 1, tasks.bounds, { f() {} });
  await refuses('ERR_NOT_SHARED', /args\[0\] is not shared/, 0, 1, tasks.bounds, Buffer.alloc(1));
  await refuses('ERR_NOT_SHARED', /args\[1\]\.rows\[0\]/, 0, 1, tasks.bounds, 1, { rows: [new Float64Array(1)] });
});
