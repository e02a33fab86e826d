import test from 'ava';
import { stream } from 'pilfer';
import { counter, countOf, until } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

async function collect(values, into = []) {
  for await (const value of values) into.push(value);
  return into;
}

test("a stream gives a generator's values in order, from outside and within a task", async (t) => {
  const runtime = runtimeFor(t, 1);
  const values = await collect(stream(tasks.countTo.with({ runtime }), 1000));
  t.deepEqual(
    values,
    times(1000, (index) => ({ number: index + 1 })),
  );
  t.is(await runtime.spawn(tasks.sumOfStream, 100), 5050);
});

test('a generator waits for its consumer, and break runs its finally before the loop ends', async (t) => {
  const runtime = runtimeFor(t, 1);
  const [produced, stopped] = [counter(), counter()];
  for await (const _ of stream(tasks.countTo.with({ runtime }), Infinity, produced, stopped)) {
    await until(produced, 17);
    await runtime.spawn(tasks.descend, 5, tasks.echo);
    break;
  }
  t.true(countOf(produced) <= 18);
  t.is(countOf(stopped), 1);
});

test("a generator's failure comes after the values that it gave", async (t) => {
  const failing = tasks.yieldThenFail.with({ runtime: runtimeFor(t, 1) });
  const values = [];
  await t.throwsAsync(collect(stream(failing, false), values), { instanceOf: RangeError });
  await t.throwsAsync(collect(stream(failing, true), values), { code: 'ERR_DATA_CLONE' });
  t.deepEqual(values, [1, 1]);
});

test('a signal ends a stream with its reason, and stops the generator', async (t) => {
  const [stopped, controller, reason] = [counter(), new AbortController(), new Error('enough')];
  const endless = tasks.countTo.with({ runtime: runtimeFor(t, 1), signal: controller.signal });
  const values = stream(endless, Infinity, undefined, stopped);
  await values.next();
  controller.abort(reason);
  await t.throwsAsync(collect(values), { is: reason });
  t.is(countOf(stopped), 1);
});

test('streaming a task that is no generator is refused', async (t) => {
  await t.throwsAsync(collect(stream(tasks.echo.with({ runtime: runtimeFor(t, 1) }), 1)), { message: /generator/ });
});
