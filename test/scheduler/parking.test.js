import test from 'ava';
import { Status } from './constants.js';
import { SHARING } from './policies.js';
import { Rig } from './rig.js';
import { atEveryStep } from './stepped-memory.js';

/** Runs one side whole at each step of the other, both ways round. `prepare` returns two `[member, action]` pairs. */
function race(t, prepare, findFaults = (rig) => rig.faults()) {
  const cases = Object.entries(SHARING).flatMap((entry) => [0, 1].map((first) => [...entry, first]));
  for (const [name, policy, first] of cases) {
    atEveryStep((step) => {
      const rig = new Rig({ workers: 3, policy });
      const sides = prepare(rig, ...rig.workers);
      const [[member, operation], [, rival]] = first === 0 ? sides : sides.reverse();
      const paused = member.memory.pause(step, operation, rival);
      if (!paused) rival();
      rig.runUntilQuiet();
      t.deepEqual(findFaults(rig), [], `${name}, side ${first}, step ${step}`);
      return paused;
    });
  }
}

function parking(rig, member) {
  return [member, () => rig.loopOf(member).turn()];
}

function stick(rig, ...workers) {
  for (const worker of workers) rig.loopOf(worker).isStuck = true;
}

/** Each returns the step by which `busy`, or the host, makes work for `worker`. */
const publications = {
  'a submission': (rig) => [rig.host, () => rig.spawn(rig.host)],
  'a nested spawn': (rig, _worker, busy) => [busy, () => rig.spawn(busy)],
  'a pinned task': (rig, worker) => [rig.host, () => rig.spawn(rig.host, worker.thread)],
  'a shelved task': (rig, _worker, busy) => {
    rig.spawn(busy);
    const task = busy.next();
    return [busy, () => busy.shelve(task)];
  },
  'a result': (rig, worker, busy) => {
    rig.spawn(worker);
    const task = busy.next();
    return [busy, () => rig.run(busy, task)];
  },
};

for (const [what, prepare] of Object.entries(publications)) {
  for (const depth of ['Asleep', 'Dozing']) {
    test(`a worker that parks as ${depth} never misses ${what}`, (t) => {
      race(
        t,
        (rig, worker, busy, spare) => {
          stick(rig, busy, spare);
          rig.loopOf(worker).depth = Status[depth];
          return [parking(rig, worker), prepare(rig, worker, busy)];
        },
        // A stuck worker cannot collect its own results.
        (rig) => rig.faults().filter(({ task, startedOn }) => !startedOn.length || rig.host.table.spawner(task) !== 1),
      );
    });
  }
}

test('a host that parks never misses a result', (t) => {
  race(t, (rig, worker) => {
    rig.spawn(rig.host);
    const task = worker.next();
    return [parking(rig, rig.host), [worker, () => rig.run(worker, task)]];
  });
});

test('a burst of tasks that never return reaches every worker, even while one is parking', (t) => {
  race(
    t,
    (rig, worker) => {
      for (const each of rig.workers) {
        rig.loopOf(each).run = (task) => {
          rig.start(each, task);
          stick(rig, each);
        };
      }
      rig.runUntilQuiet({ except: worker });
      return [parking(rig, worker), [rig.host, () => rig.spawnMany(rig.host, rig.workers.length)]];
    },
    (rig) => rig.histories.filter(({ startedOn }) => startedOn.length !== 1),
  );
});

test('a burst wakes only one sleeper until that one has found work', (t) => {
  const rig = new Rig({ workers: 3 });
  rig.runUntilQuiet();
  const { waiters } = rig.host.memory;
  const asleep = waiters.size;
  rig.spawnMany(rig.host, 3);
  t.is(waiters.size, asleep - 1);
});

test('a dozing worker, which may be computing, is never relied on to search', (t) => {
  const rig = new Rig();
  const [dozer] = rig.workers;
  rig.loopOf(dozer).depth = Status.Dozing;
  rig.runUntilQuiet();
  rig.spawn(rig.host);
  rig.runUntilQuiet({ except: dozer });
  t.deepEqual(rig.faults(), []);
});

test('a searcher that finds work wakes up to three more, but no more than there are tasks for', (t) => {
  for (const [tasks, woken] of [
    [1, 0],
    [2, 1],
    [3, 2],
    [20, 3],
  ]) {
    const rig = new Rig({ workers: 8 });
    const [first] = rig.workers;
    rig.runUntilQuiet();
    rig.spawnMany(rig.host, tasks);
    t.true(first.parking.unpark());
    first.next();
    first.stopSearching();
    t.is(first.parking.count(Status.Searching), woken, `${tasks} tasks`);
  }
});

test('dozers are woken only until one of them has answered', (t) => {
  for (const [answers, expected] of [
    [true, 1],
    [false, 4],
  ]) {
    const rig = new Rig({ workers: 4 });
    for (const worker of rig.workers) rig.loopOf(worker).depth = Status.Dozing;
    rig.runUntilQuiet();
    const { memory } = rig.host;
    const notify = memory.notify.bind(memory);
    let woken = 0;
    memory.notify = (address) => {
      woken++;
      notify(address);
      if (answers) rig.runUntilQuiet({ except: rig.host });
    };
    rig.spawn(rig.host);
    t.is(woken, expected);
  }
});

test('ending lurks wakes a lurker, and leaves a sleeper asleep', (t) => {
  t.plan(3);
  const rig = new Rig({ workers: 2 });
  const [lurker, sleeper] = rig.workers;
  const { waiters } = rig.host.memory;
  rig.runUntilQuiet();
  lurker.parking.unpark();
  lurker.parking.startSearching();
  lurker.memory.wait = (address) => {
    waiters.add(address);
    rig.host.parking.endLurks();
    t.false(waiters.has(address));
  };
  lurker.parking.lurk(Infinity);
  t.is(lurker.parking.statusOf(lurker.thread), Status.Searching);
  t.is(sleeper.parking.statusOf(sleeper.thread), Status.Asleep);
});
