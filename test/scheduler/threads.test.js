import { Worker } from 'node:worker_threads';
import test from 'ava';
import { Layout } from '../../dist/scheduler/layout.js';
import { Member } from '../../dist/scheduler/member.js';
import { Memory } from '../../dist/scheduler/memory.js';
import { Loop } from './loop.js';
import { CAPACITY, times } from './rig.js';

const NODES = 2 ** 14 - 1;
const ROUNDS = 20;

function sharedWords(length) {
  return new Int32Array(new SharedArrayBuffer(length * 4));
}

test('real threads start every task of a fork-join tree exactly once', async (t) => {
  const dimensions = { workers: 3, queueCapacity: CAPACITY, maxTasks: 4 * NODES };
  const layout = new Layout(dimensions);
  const { buffer } = sharedWords(layout.end);
  const shared = { buffer, dimensions, starts: sharedWords(NODES), arrivals: sharedWords(1) };
  const workers = times(
    dimensions.workers,
    (index) => new Worker(new URL('tree-worker.js', import.meta.url), { workerData: { ...shared, index } }),
  );
  t.teardown(() => Promise.all(workers.map((worker) => worker.terminate())));

  const host = new Member(new Memory(buffer), layout, layout.host);
  const loop = new Loop(host, { settle: (task) => host.pool.release(task) });
  for (let round = 1; round <= ROUNDS; round++) {
    host.submit(host.pool.allocate());
    for (let wait = loop.turn(); host.pool.inUse > 0; wait = loop.turn()) await wait;
    t.deepEqual(new Set(shared.starts), new Set([round]));
  }
});
