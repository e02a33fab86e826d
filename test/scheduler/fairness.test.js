import test from 'ava';
import { POLICIES } from './policies.js';
import { CAPACITY, Rig } from './rig.js';

const TICKS = 40;

/** Each leaves a task where a worker with local work would never look, and returns it. */
const sources = {
  "the host's tasks": (rig) => rig.spawn(rig.host),
  'pinned tasks': (rig, worker, other) => rig.spawn(other, worker.thread),
  'the shelf': (rig, _worker, other) => {
    const task = rig.spawn(other);
    other.shelve(other.next());
    return task;
  },
  'its own oldest task': (rig, worker) => rig.spawn(worker),
  'its own spilled tasks': (rig, worker) => rig.spawnMany(worker, CAPACITY + 1)[0],
};

/** Keeps a worker's local, pinned and global queues from ever emptying, and sees whether it reaches the task. */
function reaches(t, leaveTask) {
  for (const [name, policy] of Object.entries(POLICIES)) t.deepEqual(startsOf(leaveTask, policy), [0], name);
}

function startsOf(leaveTask, policy) {
  const rig = new Rig({ policy });
  const [worker] = rig.workers;
  const history = rig.historyOf(leaveTask(rig, ...rig.workers));
  const refills = [() => rig.spawn(worker), () => rig.spawn(rig.host), () => rig.spawn(rig.host, worker.thread)];
  const decoys = refills.map((refill) => refill());
  for (let tick = 0; tick < TICKS; tick++) {
    const task = worker.nextInTurn();
    const source = decoys.indexOf(task);
    rig.start(worker, task);
    rig.settle(worker.table.spawner(task) === worker.thread ? worker : rig.host, task);
    if (source >= 0) decoys[source] = refills[source]();
    if (history.startedOn.length > 0) break;
  }
  return history.startedOn;
}

for (const [source, leaveTask] of Object.entries(sources)) {
  test(`a busy worker does not starve ${source}`, reaches, leaveTask);
}

test(
  'a busy worker does not starve the tasks that a stuck one has spilled',
  reaches,
  (rig, _worker, stuck) => rig.spawnMany(stuck, CAPACITY + 1)[0],
);

test("a stream of results from one worker does not starve another's", (t) => {
  const rig = new Rig();
  const [fast, slow] = rig.workers;
  const history = rig.historyOf(rig.spawn(rig.host));
  rig.run(slow, slow.next());
  for (let result = 0; result < 1000 && history.settled === 0; result++) {
    rig.spawn(rig.host);
    rig.run(fast, fast.next());
    rig.settle(rig.host, rig.host.nextResult());
  }
  t.is(history.settled, 1);
});
