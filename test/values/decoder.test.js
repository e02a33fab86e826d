import test from 'ava';
import { runtimeFor, times } from '../runtime/helpers.js';
import { echo } from './tasks.js';

test('a long array of numbers arrives whole, whatever interrupts them', async (t) => {
  const runtime = runtimeFor(t, 1);
  const numbers = [1, -0, 0.5, Number.NaN, -(2 ** 30), 2 ** 30, -Infinity];
  for (const length of [31, 32, 33, 500]) {
    for (const at of [0, 5, length - 1, length]) {
      const array = times(length, (index) => (index === at ? { at } : numbers[index % numbers.length]));
      t.deepEqual(await runtime.spawn(echo, array), array);
    }
  }
});

test("receiving an error keeps its stack, and this thread's limit on stacks", async (t) => {
  const [error, { stackTraceLimit }] = [new RangeError('sent'), Error];
  t.is((await runtimeFor(t, 1).spawn(echo, error)).stack, error.stack);
  t.is(Error.stackTraceLimit, stackTraceLimit);
});
