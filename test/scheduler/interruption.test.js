import test from 'ava';
import { NULL } from '../../dist/scheduler/memory.js';
import { POLICIES, SHARING } from './policies.js';
import { CAPACITY, ORIGINS, Rig, times } from './rig.js';
import { atEveryStep } from './stepped-memory.js';

/** Claims a task and sees it through. */
function takeOne(rig, worker, claim = () => worker.next()) {
  const task = claim();
  if (task !== NULL) rig.run(worker, task);
}

/** Each sets the scene, in which the other threads start out parked, and returns what `worker` is to do. */
const operations = {
  'pushing and waking a sleeper': (rig, worker) => () => rig.spawn(worker),
  spilling: (rig, worker) => {
    rig.spawnMany(worker, CAPACITY);
    return () => rig.spawn(worker);
  },
  'growing a ring': (rig, worker) => {
    rig.spawnMany(worker, 2 * CAPACITY);
    return () => rig.spawn(worker);
  },
  'popping, starting and finishing': (rig, worker) => {
    rig.spawnMany(worker, 2);
    return () => times(2, () => takeOne(rig, worker));
  },
  stealing: (rig, worker, other) => {
    rig.spawnMany(other, CAPACITY);
    return () => takeOne(rig, worker);
  },
  'popping the global queue': (rig, worker) => {
    rig.spawnMany(rig.host, CAPACITY);
    return () => times(2, () => takeOne(rig, worker));
  },
  'taking a fairness tick': (rig, worker) => {
    rig.spawnMany(worker, CAPACITY + 1);
    return () => times(4, () => takeOne(rig, worker, () => worker.nextInTurn()));
  },
  pinning: (rig, worker, other) => () => rig.spawn(worker, other.thread),
  'popping its pinned queue': (rig, worker) => {
    rig.spawnMany(rig.host, 2, worker.thread);
    return () => takeOne(rig, worker);
  },
  shelving: (rig, worker) => {
    rig.spawn(rig.host);
    const task = worker.next();
    rig.runUntilQuiet({ except: worker });
    return () => worker.shelve(task);
  },
  'collecting results and parking': (rig, worker) => {
    rig.spawnMany(worker, 2);
    rig.runUntilQuiet({ except: worker });
    return () => rig.loopOf(worker).turn();
  },
};

/** Has `interrupt` stop the operation at each of its steps, each time in a new runtime. */
function explore(prepare, interrupt) {
  const cases = Object.entries(POLICIES).flatMap((entry) => ORIGINS.map((origin) => [...entry, origin]));
  for (const [name, policy, origin] of cases) {
    atEveryStep((step) => {
      const rig = new Rig({ origin, policy });
      const [worker, other] = rig.workers;
      rig.runUntilQuiet({ except: worker });
      const operation = prepare(rig, worker, other);
      const where = `${name}, step ${step}, origin ${origin}`;
      const isSharing = name in SHARING;
      // Without thieves, a worker runs its own tasks. One that has really spawned is awake.
      const rouseOwner = () => isSharing || other.parking.dismiss();
      rouseOwner();
      return interrupt({ rig, worker, other, step, operation, where, isSharing, rouseOwner });
    });
  }
}

function unstarted(histories, { thread }) {
  return histories.filter(({ isPublished, home, startedOn }) => isPublished && home !== thread && !startedOn.length);
}

for (const [doing, prepare] of Object.entries(operations)) {
  test(`a worker that dies at any step of ${doing} leaves every task findable`, (t) => {
    explore(prepare, ({ rig, worker, step, operation, where, isSharing }) => {
      const died = worker.memory.kill(step, operation);
      rig.runUntilQuiet({ except: worker });
      rig.recover(worker);
      rig.runUntilQuiet({ except: worker });
      if (isSharing) t.deepEqual(unstarted(rig.histories, worker), [], `before the replacement starts: ${where}`);

      const heir = rig.replace(worker);
      rig.runUntilQuiet();
      rig.spawnMany(heir, 3 * CAPACITY);
      rig.runUntilQuiet();
      t.deepEqual(rig.faults(worker), [], where);
      t.is(heir.pool.inUse, 0, where);
      return died;
    });
  });

  test(`a worker that pauses at any step of ${doing} blocks nobody and loses nothing`, (t) => {
    explore(prepare, ({ rig, worker, other, step, operation, where, rouseOwner }) => {
      const paused = worker.memory.pause(step, operation, () => {
        const before = rig.histories.length;
        // Enough to reuse records, lap the rings and then outgrow them.
        for (const count of [1, CAPACITY, 3 * CAPACITY]) {
          rig.spawnMany(rig.host, count);
          rig.spawnMany(other, count);
          // The paused worker may be the one that owes the others their wake-up.
          other.parking.dismiss();
          rig.runUntilQuiet({ except: worker });
        }
        t.deepEqual(unstarted(rig.histories.slice(before), worker), [], where);
        rig.spawnMany(rig.host, 2);
        rig.spawnMany(other, 2);
        rouseOwner();
      });
      rig.runUntilQuiet();
      t.deepEqual(rig.faults(), [], where);
      return paused;
    });
  });
}

test("a consumer that pauses never moves a lane's head back", (t) => {
  atEveryStep((step) => {
    const rig = new Rig();
    const [worker] = rig.workers;
    rig.spawnMany(rig.host, CAPACITY);
    const overtake = () => rig.runUntilQuiet({ except: worker });
    const paused = worker.memory.pause(step, () => worker.next(), overtake);
    if (paused) t.is(rig.host.backlog, 0, `step ${step}`);
    return paused;
  });
});

test('recovery fails the task that a dead worker had started, and requeues the one that it had only claimed', (t) => {
  const rig = new Rig();
  const [dead, other] = rig.workers;
  rig.spawnMany(rig.host, 2);
  rig.start(dead, dead.next());
  dead.next();
  rig.recover(dead);
  rig.runUntilQuiet({ except: dead });
  t.like(rig.histories, [
    { startedOn: [dead.thread], failed: 1, settled: 1 },
    { startedOn: [other.thread], failed: 0, settled: 1 },
  ]);
});

test('recovery leaves alone the tasks that live workers hold', (t) => {
  const rig = new Rig();
  const [dead, other] = rig.workers;
  const [running, claimed] = rig.spawnMany(rig.host, 2);
  rig.start(other, other.next());
  other.next();
  rig.recover(dead);
  t.is(rig.replace(dead).next(), NULL);
  other.finish(running);
  rig.run(other, claimed);
  rig.runUntilQuiet();
  t.deepEqual(rig.faults(), []);
});

test('a backlog outlasts any number of deaths', (t) => {
  const rig = new Rig();
  rig.spawnMany(rig.host, 64);
  t.notThrows(() => times(100, () => rig.recover(rig.workers[0])));
});
