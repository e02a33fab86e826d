import test from 'ava';
import { NULL } from '../../dist/scheduler/memory.js';
import { Phase } from './constants.js';
import { CAPACITY, drain, ORIGINS, Rig, times } from './rig.js';

/** Declares a test, and runs it from each origin of the indices. */
function check(title, body, declare = test) {
  declare(title, (t) => {
    for (const origin of ORIGINS) {
      const rig = new Rig({ origin });
      body(t, rig, ...rig.workers);
    }
  });
}

function claimAll(worker) {
  return drain(() => worker.next());
}

check('an owner takes its newest task and a thief the oldest', (t, rig, owner, thief) => {
  const [a, b, c, d] = rig.spawnMany(owner, CAPACITY);
  t.deepEqual([owner.next(), thief.next(), thief.next(), owner.next()], [d, a, b, c]);
  t.deepEqual([owner.next(), thief.next()], [NULL, NULL]);
  t.deepEqual([owner.steals, thief.steals], [0, 2]);
});

check('a full local queue spills its oldest half to the global queue', (t, rig, owner) => {
  const [a, b, c, d] = rig.spawnMany(owner, CAPACITY);
  t.is(owner.backlog, 0);
  const e = rig.spawn(owner);
  t.is(owner.backlog, CAPACITY / 2);
  t.deepEqual(claimAll(owner), [e, d, c, a, b]);
});

check('stolen tasks are not spilled', (t, rig, owner, thief) => {
  rig.spawnMany(owner, CAPACITY);
  thief.next();
  rig.spawn(owner);
  t.is(owner.backlog, CAPACITY / 2 - 1);
});

check('a lane stays first in, first out while it grows under its consumers', (t, rig) => {
  const submitted = [];
  const claimed = [];
  for (let round = 0; round < 20; round++) {
    submitted.push(...rig.spawnMany(rig.host, 3));
    claimed.push(rig.workers[round % 2].next());
  }
  t.is(rig.host.backlog, 40);
  t.deepEqual([...claimed, ...claimAll(rig.workers[0])], submitted);
});

check('a lane that is kept short reuses its ring', (t, rig) => {
  const usedAfterRound = times(20, () => {
    rig.spawnMany(rig.host, CAPACITY);
    rig.runUntilQuiet({ except: rig.workers[1] });
    return rig.words[rig.layout.permanent.used];
  });
  t.is(new Set(usedAfterRound).size, 1);
});

check('a worker looks at its local, pinned and global queues before it steals', (t, rig, worker, victim) => {
  const tasks = [rig.spawn(victim), rig.spawn(rig.host), rig.spawn(rig.host, worker.thread), rig.spawn(worker)];
  t.deepEqual(claimAll(worker), tasks.reverse());
});

check('pinned tasks go to their worker alone, in order', (t, rig, home, other) => {
  const tasks = rig.spawnMany(other, 3 * CAPACITY, home.thread);
  t.false(other.hasWork());
  t.deepEqual([other.next(), other.nextInTurn()], [NULL, NULL]);
  t.deepEqual(claimAll(home), tasks);
});

check('a stale hint cannot claim a record that has since been pinned', (t, rig, home, other) => {
  const task = rig.spawn(rig.host);
  rig.run(home, home.next());
  rig.settle(rig.host, rig.host.nextResult());
  rig.host.remind(task);
  t.is(rig.spawn(rig.host, home.thread), task);
  t.deepEqual([other.next(), home.next()], [NULL, task]);
});

check('a claim records its claimant, whichever queue it came from', (t, rig, victim, worker) => {
  const tasks = [rig.spawn(worker), rig.spawn(victim), rig.spawn(rig.host), rig.spawn(rig.host, worker.thread)];
  claimAll(worker);
  for (const task of tasks) t.deepEqual(rig.host.table.inspect(task), { phase: Phase.Claimed, worker: worker.thread });
});

check('a shelved task waits for the obstacle to clear, unless another worker takes it', (t, rig, blocked, other) => {
  const [first, second] = rig.spawnMany(rig.host, 2);
  blocked.addObstacle();
  times(2, () => blocked.shelve(blocked.next()));
  t.deepEqual([blocked.hasWork(), blocked.next(), blocked.nextInTurn()], [false, NULL, NULL]);
  t.true(other.hasWork());
  t.is(other.next(), first);
  blocked.removeObstacle();
  t.deepEqual(claimAll(blocked), [second]);
});

check('clearing one obstacle of two retries each shelved task once', (t, rig, worker) => {
  const task = rig.spawn(rig.host);
  times(2, () => worker.addObstacle());
  worker.shelve(worker.next());
  worker.removeObstacle();
  t.is(worker.next(), task);
  worker.shelve(task);
  t.deepEqual([worker.hasWork(), worker.next()], [false, NULL]);
});

check(
  'a pinned task stays pinned when it is shelved',
  (t, rig, home, other) => {
    rig.spawn(rig.host, home.thread);
    home.shelve(home.next());
    t.is(other.next(), NULL);
  },
  test,
);

test('a thief picks its victims at random', (t) => {
  const rig = new Rig({ workers: 4 });
  const [thief, ...victims] = rig.workers;
  for (const victim of victims) rig.spawn(victim);
  const robbed = times(40, () => {
    const victim = thief.table.spawner(thief.next());
    rig.spawn(rig.workers[victim]);
    return victim;
  });
  t.is(new Set(robbed).size, victims.length);
  t.true(robbed.some((victim, index) => victim === robbed[index + 1]));
});

test('a pool hands out distinct records until none is left, then only released ones', (t) => {
  const { pool, layout } = new Rig().host;
  const tasks = drain(() => pool.allocate());
  t.is(new Set(tasks).size, pool.inUse);
  t.true(tasks.every((task) => task >= layout.records.start && task < layout.permanent.start));
  pool.release(tasks[7]);
  t.deepEqual([pool.allocate(), pool.allocate()], [tasks[7], NULL]);
});

test("a replacement adopts its predecessor's records and no others", (t) => {
  const rig = new Rig();
  const [dead, other] = rig.workers;
  rig.spawn(other);
  const orphans = rig.spawnMany(dead, 3);
  const { pool, table } = rig.replace(dead);
  t.deepEqual([pool.size, pool.inUse], [dead.pool.size, orphans.length]);
  const records = [...orphans, ...times(pool.size - pool.inUse, () => pool.allocate())];
  const tickets = records.map((task) => table.ticket(task)).sort((a, b) => a - b);
  t.deepEqual(tickets, times(pool.size, Number));
});

check('a task that a dead worker was releasing still goes to its own worker', (t, rig, dead, home) => {
  const { table, pool } = rig.host;
  const task = pool.allocate();
  table.setHome(task, home.thread);
  table.keepBack(task, Phase.Waiting);
  table.claimWaiting(task, dead.thread);
  rig.recover(dead);
  t.deepEqual([rig.replace(dead).next(), home.next()], [NULL, task]);
});
