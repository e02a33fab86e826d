import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { Runtime } from 'pilfer';
import { arrive, blockUntil, counter, until } from '../runtime/fixtures/rendezvous.js';
import * as tasks from '../runtime/fixtures/tasks.js';
import { printed, program, runtimeFor } from '../runtime/helpers.js';
import { eventually, messagesOn, short } from './helpers.js';
import { busy, bystander, considerate, hogs, sleeper } from './tasks.js';

const STALL = 'pilfer:worker:stall';

/** Any task may be descheduled for longer than the threshold, so a test looks only at those that it means to stall. */
const about = (messages, name) => messages.filter(({ task }) => short(task) === name);

for (const [name, hog] of Object.entries(hogs)) {
  test(`a task that keeps its worker is named while it does, and when it lets go: ${name}`, async (t) => {
    const runtime = runtimeFor(t, 1, { stallThreshold: 20 });
    const stalls = messagesOn(t, STALL, runtime);
    const [started, go, release] = [counter(), counter(), counter()];
    const pending = [runtime.spawn(bystander, started, release), runtime.spawn(hog, go, release)];
    if (hog !== hogs.atOnce) {
      pending.push(runtime.spawn(bystander, started, release));
      await until(started, 2);
    }
    arrive(go);
    // A stall that is still going on after several looks.
    const ongoing = await eventually(() => about(stalls, name).find(({ hasEnded }) => !hasEnded));
    await setTimeout(50);
    arrive(release);
    await Promise.all(pending);
    await runtime.close();
    t.like(ongoing, { workerId: 0 });
    t.true(ongoing.heldMs >= 20);
    const [ended, lasting] = [true, false].map((is) => about(stalls, name).filter(({ hasEnded }) => hasEnded === is));
    t.true(ended.some(({ heldMs }) => heldMs >= ongoing.heldMs));
    t.true(lasting.length <= ended.length);
  });
}

test('a task that never returns is named, to one who subscribed just before its spawn', async (t) => {
  const runtime = runtimeFor(t, 1, { stallThreshold: 1 });
  await runtime.spawn(tasks.echo);
  const stalls = messagesOn(t, STALL, runtime);
  runtime.spawn(tasks.spin, counter()).catch(() => {});
  t.like(await eventually(() => about(stalls, 'spin')[0]), { workerId: 0, hasEnded: false });
});

test('a stall that the host was too busy to see is still published', async (t) => {
  const runtime = runtimeFor(t, 1, { stallThreshold: 10 });
  const stalls = messagesOn(t, STALL, runtime);
  const done = counter();
  await runtime.spawn(tasks.signal, done);
  await runtime.spawn(busy, 0);
  const pending = [runtime.spawn(busy, 15), runtime.spawn(tasks.signal, done)];
  blockUntil(done, 2);
  await Promise.all(pending);
  await runtime.close();
  t.true(about(stalls, 'busy').some(({ hasEnded, heldMs }) => hasEnded && heldMs >= 15));
});

test('a long task that waits, or lets the event loop turn, is no stall', async (t) => {
  const runtime = runtimeFor(t, 2, { stallThreshold: 2500 });
  const stalls = messagesOn(t, STALL, runtime);
  await Promise.all([runtime.spawn(sleeper, 3000), runtime.spawn(considerate, 3000)]);
  await runtime.close();
  t.deepEqual(stalls, []);
});

test('a crash is published with its cause and the tasks that it took, before they reject', async (t) => {
  const runtime = runtimeFor(t, 1);
  const crashes = messagesOn(t, 'pilfer:worker:crash', runtime);
  const started = counter();
  const lost = [runtime.spawn(bystander, started, counter()), runtime.spawn(bystander, started, counter())];
  await until(started, 2);
  lost.push(runtime.spawn(tasks.exit));
  await Promise.allSettled(lost);
  t.like(crashes, [{ workerId: 0, cause: { message: 'The thread exited with code 7' } }]);
  t.deepEqual(crashes[0].tasks.map(short).sort(), ['bystander', 'exit']);
  await runtime.close();
  t.is(crashes.length, 1);
});

test('a subscriber may spawn, even as the program was about to end', async (t) => {
  const result = await program(async () => {
    const { subscribe } = await import('node:diagnostics_channel');
    const { busy } = await import('./test/observe/tasks.js');
    configure({ workers: 1, stallThreshold: 200 });
    subscribe('pilfer:worker:stall', ({ task, hasEnded }) => {
      if (hasEnded && task.startsWith('busy')) spawn(tasks.delay, 50, 'reported').then(console.log);
    });
    await spawn(busy, 201);
  });
  t.deepEqual(result, printed('reported'));
});

test('a bad threshold is refused', (t) => {
  for (const stallThreshold of [0, 1.5, Number.NaN, '100']) {
    t.throws(() => new Runtime({ stallThreshold }), { message: /options.stallThreshold/ });
  }
});
