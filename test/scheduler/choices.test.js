import test from 'ava';
import { NULL } from '../../dist/scheduler/memory.js';
import { POLICIES } from './policies.js';
import { CAPACITY, drain, ORIGINS, Rig, times } from './rig.js';

const rigWith = (choices, options) => new Rig({ policy: () => choices, ...options });

test('oldest-first keeps its order as the ring laps, and spills nothing while it has room', (t) => {
  for (const origin of ORIGINS) {
    const [worker] = rigWith({ order: 'oldest' }, { origin }).workers;
    for (let lap = 0; lap < 3; lap++) {
      const tasks = times(CAPACITY - 1, () => worker.pool.allocate());
      for (const task of tasks) worker.submit(task);
      t.is(worker.backlog, 0);
      t.deepEqual(
        drain(() => worker.next()),
        tasks,
      );
    }
  }
});

test('the task just spawned jumps the queue, but only so many times in a row', (t) => {
  const rig = rigWith({ order: 'oldest', lifoSlot: 2 });
  const [worker] = rig.workers;
  const oldest = rig.spawn(worker);
  const turns = times(3, () => ({ spawned: rig.spawn(worker), taken: worker.next() }));
  t.deepEqual(
    turns.map(({ taken }) => taken),
    [turns[0].spawned, turns[1].spawned, oldest],
  );
});

for (const [steal, taken] of [
  ['none', 0],
  ['one', 1],
  ['half', 2],
  [(available) => available, 3],
]) {
  test(`a thief that steals ${steal} gets ${taken} of three tasks`, (t) => {
    const rig = rigWith({ steal });
    const [victim, thief] = rig.workers;
    const [oldest] = rig.spawnMany(victim, 3);
    t.is(thief.hasWork(), taken > 0);
    t.is(thief.next(), taken > 0 ? oldest : NULL);
    t.is(thief.steals, taken);
    t.is(thief.hasLocalWork(), taken > 1);
  });
}

test('round-robin takes from each victim in turn', (t) => {
  const rig = rigWith({ victim: 'round-robin' }, { workers: 4 });
  const [thief, ...victims] = rig.workers;
  const oldest = victims.map((victim) => rig.spawnMany(victim, 2)[0]);
  t.deepEqual(
    times(3, () => thief.next()),
    oldest,
  );
});

test('a thief goes on from a badly chosen victim', (t) => {
  const rig = rigWith({ victim: () => 0 }, { workers: 3 });
  const task = rig.spawn(rig.workers[2]);
  t.is(rig.workers[0].next(), task);
});

test('stealsFirst puts other workers before the global queue', (t) => {
  for (const stealsFirst of [false, true]) {
    const rig = rigWith({ stealsFirst });
    const tasks = [rig.spawn(rig.host), rig.spawn(rig.workers[1])];
    t.is(rig.workers[0].next(), tasks[Number(stealsFirst)]);
  }
});

test('with a global queue, children go there', (t) => {
  const rig = rigWith({ queue: 'global' });
  const [worker] = rig.workers;
  rig.spawnMany(worker, 2);
  t.is(worker.backlog, 2);
  t.false(worker.hasLocalWork());
});

test('without stealing, a spill still wakes a sleeper', (t) => {
  const rig = rigWith({ steal: 'none' });
  const [stuck] = rig.workers;
  rig.runUntilQuiet({ except: stuck });
  rig.spawnMany(stuck, CAPACITY + 1);
  rig.runUntilQuiet({ except: stuck });
  t.is(rig.histories.filter(({ startedOn }) => startedOn.length > 0).length, CAPACITY / 2);
});

for (const [name, policy] of Object.entries(POLICIES)) {
  test(`under ${name}, a worker that attends to I/O runs its own children, and leaves the rest to others`, (t) => {
    const rig = new Rig({ policy });
    const [attendant, other] = rig.workers;
    attendant.takesShared = false;
    const others = [rig.spawn(rig.host), rig.spawn(other)];
    const children = rig.spawnMany(attendant, 3);
    t.deepEqual(drain(() => attendant.next()).sort(), children.toSorted());
    attendant.requeue(children[0]);
    t.false(attendant.hasWorkForItself());
    t.deepEqual(drain(() => other.next()).sort(), [...others, children[0]].toSorted());
  });
}
