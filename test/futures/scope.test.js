import test from 'ava';
import { Channel, scope, spawn } from 'pilfer';
import { arrive, counter, countOf, until } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import * as declared from './tasks.js';

function tasksOn(runtime) {
  return Object.fromEntries(Object.entries(declared).map(([name, task]) => [name, task.with?.({ runtime })]));
}

test("a scope resolves to its body's value once children that nobody awaited have finished", async (t) => {
  const tasks = tasksOn(runtimeFor(t, 2));
  const ran = counter();
  const value = await scope((s) => {
    times(10, () => s.spawn(tasks.descend, 2, tasks.mark, ran));
    s.spawn(tasks.echo, 1).then(() => s.spawn(tasks.detach, tasks.descend, 2, tasks.mark, ran));
    return 'done';
  });
  t.deepEqual([value, countOf(ran)], ['done', 11]);
});

test('the first failure cancels the rest, and the scope waits for them to really stop', async (t) => {
  const tasks = tasksOn(runtimeFor(t, 2));
  const [started, stopped] = [counter(), counter()];
  const ended = scope((s) => {
    times(3, () => s.spawn(tasks.run, tasks.cleanUpSlowly, started, stopped));
    s.spawn(tasks.fail, 'first', started, 3);
  });
  await t.throwsAsync(ended, { instanceOf: RangeError, message: 'first' });
  t.is(countOf(stopped), 3);
});

test('a body that throws cancels the children', async (t) => {
  const tasks = tasksOn(runtimeFor(t, 1));
  const [started, stopped] = [counter(), counter()];
  const ended = scope(async (s) => {
    s.spawn(tasks.cleanUpSlowly, started, stopped);
    await until(started, 1);
    throw new Error('body');
  });
  await t.throwsAsync(ended, { message: 'body' });
  t.is(countOf(stopped), 1);
});

test('cancel stops the children, bare spawns included, and is no failure', async (t) => {
  const tasks = tasksOn(runtimeFor(t, 1));
  const [started, stopped] = [counter(), counter()];
  const reason = await scope(async (s) => {
    s.spawn(tasks.sleepForEver, started, stopped);
    await until(started, 1);
    spawn(tasks.sleepForEver, started, stopped);
    await until(started, 2);
    s.cancel('found it');
    return s.signal.reason;
  });
  t.deepEqual([reason, countOf(stopped)], ['found it', 2]);
});

test("a scope rejects with its signal's reason, and never runs its body if that came first", async (t) => {
  const tasks = tasksOn(runtimeFor(t, 1));
  const [started, controller, reason] = [counter(), new AbortController(), new Error('outside')];
  const options = { signal: controller.signal };
  const ended = scope((s) => void s.spawn(tasks.sleepForEver, started, counter()), options);
  await until(started, 1);
  controller.abort(reason);
  await t.throwsAsync(ended, { is: reason });
  await t.throwsAsync(scope(t.fail, options), { is: reason });
});

test('a scope that has ended refuses spawns', async (t) => {
  const escaped = await scope((s) => s);
  await t.throwsAsync(escaped.spawn(declared.echo, 1), { code: 'ERR_SCOPE_ENDED' });
});

test('a scope spans runtimes, and ends when one of them is closed under it', async (t) => {
  const [first, second] = [runtimeFor(t, 1), runtimeFor(t, 1)];
  const [started, stopped, gate] = [counter(), counter(), counter()];
  const ended = scope(async (s) => {
    s.spawn(tasksOn(first).waitFor, started, gate);
    s.spawn(tasksOn(second).sleepForEver, started, stopped);
    await until(started, 2);
    await first.close({ timeout: 0 });
  });
  await t.throwsAsync(ended, { code: 'ERR_RUNTIME_CLOSED' });
  t.is(countOf(stopped), 1);
  arrive(gate);
});

test('when one stage of a pipeline throws, the stages waiting on channels stop, and so does the body', async (t) => {
  const tasks = tasksOn(runtimeFor(t, 2));
  const [first, second, third] = times(3, () => new Channel(2));
  const ended = scope(async (s) => {
    s.spawn(tasks.produce, first);
    s.spawn(tasks.relay, first, second, 100);
    s.spawn(tasks.relay, second, third);
    for await (const number of third) t.true(number < 100);
  });
  await t.throwsAsync(ended, { message: 'stage failed at 100' });
});

test('a spawn that is refused, or that times out, fails its scope', async (t) => {
  const tasks = tasksOn(runtimeFor(t, 1));
  await t.throwsAsync(
    scope((s) => void s.spawn(tasks.echo, () => {})),
    { code: 'ERR_DATA_CLONE' },
  );
  const slow = tasks.sleepForEver.with({ timeout: 1 });
  await t.throwsAsync(
    scope((s) => void s.spawn(slow, counter(), counter())),
    { code: 'ERR_TIMEOUT' },
  );
});
