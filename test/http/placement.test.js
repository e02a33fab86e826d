import { getPriority } from 'node:os';
import test from 'ava';
import { serve } from 'pilfer/http';
import { listen } from 'pilfer/net';
import { Arena } from '../../dist/runtime/arena.js';
import { Drain, Stage } from '../../dist/runtime/worker/drain.js';
import { Placement } from '../../dist/runtime/worker/placement.js';
import { Status } from '../../dist/scheduler/parking.js';
import { Scheduler } from '../../dist/scheduler/scheduler.js';
import { ask, served } from '../net/helpers.js';
import { during } from '../poller/helpers.js';
import { runtimeFor, times } from '../runtime/helpers.js';
import { plain, whoAmI } from './apps.js';
import { dial, newLog } from './helpers.js';
import { Log, note, noted } from './mirror.js';
import { crunch, dialAndEcho, echo, flood, priority, waitForGate } from './placement-tasks.js';

/** The socket answers while as many tasks as the runtime has cores keep their threads, and no more than that start. */
async function answersUnderLoad(t, runtime, workers, socket) {
  t.is(await ask(socket, 'before'), 'before');
  // Until the spare worker has started.
  await runtime.onEachWorker(whoAmI);
  const log = newLog();
  const batch = times(3 * workers, () => runtime.spawn(crunch, log));
  await noted(log, Log.Started, workers);
  for (const line of times(20, String)) t.is(await ask(socket, line), line);
  t.is(Atomics.load(log, Log.Started), workers);
  note(log, Log.Gate);
  await Promise.all(batch);
}

for (const workers of [1, 3]) {
  test.serial(`a connection's task answers while all ${workers} cores compute`, async (t) => {
    const { runtime, dial } = await served(t, echo, { workers });
    await answersUnderLoad(t, runtime, workers, await dial());
  });

  test.serial(`so does a spawned task that has dialled out, on ${workers}`, async (t) => {
    const runtime = runtimeFor(t, workers);
    const listener = await during(t, listen({ port: 0 }));
    const client = runtime.spawn(dialAndEcho, listener.address);
    const socket = await listener.accept();
    await answersUnderLoad(t, runtime, workers, socket);
    socket.close();
    await client;
  });
}

test.serial('long tasks still run when every worker has tasks that wait for them', async (t) => {
  const { runtime } = await served(t, echo, { workers: 2 });
  await runtime.spawn(crunch);
  const log = newLog();
  const waiting = runtime.onEachWorker(waitForGate, log);
  await Promise.all(times(6, () => runtime.spawn(crunch)));
  note(log, Log.Gate);
  t.is((await waiting).length, 3);
});

test.serial('only a runtime that serves I/O has a spare worker, and keys keep their workers', async (t) => {
  const runtime = runtimeFor(t, 2);
  const homes = () => Promise.all(times(20, (key) => runtime.spawn(whoAmI.with({ key }))));
  const before = await homes();
  t.deepEqual(await runtime.onEachWorker(whoAmI), [0, 1]);
  (await during(t, listen({ port: 0 }))).serve(echo.with({ runtime }));
  t.deepEqual(await runtime.onEachWorker(whoAmI), [0, 1, 2]);
  t.deepEqual(await homes(), before);
});

test.serial('a worker that never runs out of tasks stands in for an attendant that is stuck', async (t) => {
  const runtime = runtimeFor(t, 1);
  const log = newLog();
  await runtime.spawn(flood, log);
  const { port } = (await serve(plain.bind(log).with({ runtime }), { port: 0 })).address;
  const blocked = (await dial(t, port)).ask('/block');
  await noted(log, Log.Started);
  const answerer = await (await dial(t, port)).ask('/');
  note(log, Log.Gate);
  t.not(await blocked, answerer);
});

test('an attendant that loses its role as it parks does not sleep through the task left to it', (t) => {
  const arena = new Arena(1);
  const [regular, spare] = [1, 0].map((charges, worker) => {
    const scheduler = new Scheduler(arena.memory, arena.layout, worker);
    return { scheduler, placement: new Placement(arena, scheduler, { charges }, { isOpen: true }, () => {}) };
  });
  const task = spare.scheduler.pool.allocate();
  spare.scheduler.table.setHome(task, -1);
  spare.placement.onIdle(0);
  t.false(regular.placement.takeOn(task, { reputation: {} }, 0));
  spare.scheduler.parking.park(Status.Resting);
  spare.placement.onParked();
  t.is(spare.scheduler.parking.statusOf(1), Status.Active);
});

test('the attendant wakes nobody while a vigil is kept, until its keeper starts a task that may be long', (t) => {
  const arena = new Arena(2);
  const [keeper, sleeper, attendant] = times(3, (worker) => {
    const scheduler = new Scheduler(arena.memory, arena.layout, worker);
    return { scheduler, placement: new Placement(arena, scheduler, { charges: 0 }, { isOpen: true }) };
  });
  const task = attendant.scheduler.pool.allocate();
  attendant.placement.review(0);
  attendant.scheduler.submitReady(task);
  sleeper.scheduler.parking.park(Status.Asleep);
  const statusAfterRequest = () => {
    attendant.placement.takeOn(task, { isReactive: true }, 0);
    return sleeper.scheduler.parking.statusOf(1);
  };

  keeper.placement.postponeAlert(0);
  t.is(statusAfterRequest(), Status.Asleep);
  t.true(keeper.placement.takeOn(keeper.scheduler.pool.allocate(), { reputation: {} }, 0));
  t.is(statusAfterRequest(), Status.Searching);
});

test('a worker stops draining even if its charges go on growing and it is never idle', async (t) => {
  const runner = { charges: 1 };
  const stages = [];
  const alive = setInterval(() => {}, 1000);
  t.teardown(() => clearInterval(alive));
  await new Promise((resolve) => {
    const drain = new Drain(runner, () => {
      runner.charges++;
      drain.review();
      if (stages.push(drain.stage) === 2) resolve();
    });
    drain.begin(0);
  });
  t.deepEqual(stages, [Stage.Drained, Stage.None]);
});

test.serial('on Linux, workers that compute beside I/O lower their priority, and no other thread does', async (t) => {
  const own = getPriority();
  const prioritiesAfterCrunching = async (runtime) => {
    await runtime.onEachWorker(whoAmI);
    for (let count = 0; count < 3; count++) await runtime.spawn(crunch);
    return runtime.onEachWorker(priority);
  };
  const lowered = process.platform === 'linux' ? Math.min(19, own + 10) : own;
  t.deepEqual(await prioritiesAfterCrunching(runtimeFor(t, 1)), [own]);
  t.deepEqual(await prioritiesAfterCrunching((await served(t, echo, { workers: 1 })).runtime), [lowered, own]);
  t.is(getPriority(), own);
});
