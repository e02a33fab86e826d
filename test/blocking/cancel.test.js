import test from 'ava';
import { scope, TimeoutError } from 'pilfer';
import { counter, countOf, until } from '../runtime/fixtures/rendezvous.js';
import { poolFor } from './helpers.js';
import * as tasks from './tasks.js';

const ONE_THREAD = { blocking: { maxThreads: 1 } };

/** `spin` beats millions of times a second, so it would not sit out a round trip to another thread. */
async function assertStopped(t, run, beats) {
  const last = countOf(beats);
  await run(tasks.echo);
  t.is(countOf(beats), last);
}

test('a signal stops an endless loop, a queued task never starts, and the capacity comes back', async (t) => {
  const { runtime, run } = poolFor(t, ONE_THREAD);
  const [beats, never] = [counter(), counter()];
  const controller = new AbortController();
  const spin = tasks.spin.with({ signal: controller.signal });
  const cancelled = [run(spin, beats), run(spin, never)];
  await until(beats, 1);
  const reason = new Error('enough');
  controller.abort(reason);
  for (const promise of [...cancelled, run(spin, never)]) await t.throwsAsync(promise, { is: reason });
  await run(tasks.echo);
  await assertStopped(t, run, beats);
  t.is(countOf(never), 0);
  t.like(runtime.metrics(), { cancelled: 3, failed: 0 });
});

test("a timeout counts from the task's start", async (t) => {
  const { run } = poolFor(t, ONE_THREAD);
  const endless = run(tasks.spin.with({ timeout: 300 }), counter());
  const queued = run(tasks.echo.with({ timeout: 250 }), 1);
  await t.throwsAsync(endless, { instanceOf: TimeoutError, message: /spin/ });
  t.deepEqual(await queued, [1]);
});

for (const [caller, start] of Object.entries({
  'its body': ({ run }, beats) => run(tasks.spin, beats),
  'a task': ({ runtime }, beats) => runtime.spawn(tasks.relay, tasks.spin, beats),
  'a blocking task': ({ run }, beats) => run(tasks.relay, tasks.spin, beats),
})) {
  test(`a cancelled scope waits for a blocking task spawned by ${caller} to stop`, async (t) => {
    const pool = poolFor(t);
    const beats = counter();
    await scope(async (s) => {
      start(pool, beats);
      await until(beats, 1);
      s.cancel();
    });
    await assertStopped(t, pool.run, beats);
  });
}

test('a scope works inside a blocking task', async (t) => {
  const { run } = poolFor(t);
  const beats = counter();
  await run(tasks.cancelOwnChild, beats);
  await assertStopped(t, run, beats);
});

test("a worker's death stops its blocking tasks", async (t) => {
  const { runtime } = poolFor(t);
  await t.throwsAsync(runtime.spawn(tasks.relayThenExit, counter()), { code: 'ERR_WORKER_CRASHED' });
  t.deepEqual(await runtime.close(), { abandoned: [] });
});
