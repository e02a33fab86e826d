import test from 'ava';
import { drain, Rig } from './rig.js';

/** Each has a worker give up the tasks that it has claimed. */
const detours = {
  'is left to another worker': (_rig, worker, tasks) => {
    for (const task of tasks) worker.requeue(task);
  },
  'has waited for its module': (_rig, worker, tasks) => {
    worker.addObstacle();
    for (const task of tasks) worker.shelve(task);
    worker.removeObstacle();
  },
  'was claimed by a worker that died': (rig, worker) => rig.recover(worker),
};

for (const [detour, giveUp] of Object.entries(detours)) {
  test(`a task that ${detour} keeps its priority`, (t) => {
    const rig = new Rig();
    const { host } = rig;
    const [worker, other] = rig.workers;
    const [low, high] = [host.pool.allocate(), host.pool.allocate()];
    host.submitWithPriority(low, 'low');
    host.submitWithPriority(high, 'high');
    const normal = rig.spawn(host);
    giveUp(rig, worker, drain(() => worker.next()).reverse());
    const later = rig.spawn(other);
    t.deepEqual(
      drain(() => other.next()),
      [high, later, normal, low],
    );
  });
}

test("a record's next task does not inherit its priority", (t) => {
  const { host } = new Rig();
  const task = host.pool.allocate();
  host.submitWithPriority(task, 'low');
  host.pool.release(task);
  t.is(host.table.priority(host.pool.allocate()), 'normal');
});

test("a dead worker's last spawn keeps its priority", (t) => {
  const rig = new Rig();
  const [worker, other] = rig.workers;
  const low = worker.pool.allocate();
  worker.submitWithPriority(low, 'low');
  rig.recover(worker);
  const normal = rig.spawn(rig.host);
  t.deepEqual(
    drain(() => other.next()),
    [normal, low],
  );
});
