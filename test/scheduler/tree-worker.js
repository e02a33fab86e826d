/** A real worker. Task `n` counts its start and spawns tasks `2n + 1` and `2n + 2`, as far as there are counters. */

import { parentPort, workerData } from 'node:worker_threads';
import { Layout } from '../../dist/scheduler/layout.js';
import { Memory } from '../../dist/scheduler/memory.js';
import { Scheduler } from '../../dist/scheduler/scheduler.js';
import { TaskRecord } from './constants.js';
import { Loop } from './loop.js';

const { buffer, dimensions, index, starts, arrivals } = workerData;
const memory = new Memory(buffer);
const scheduler = new Scheduler(memory, new Layout(dimensions), index);
const parents = new Map();
let hasArrived = false;

/** Holds each worker in its first task until all have one, which takes steals and wake-ups. */
function rendezvous() {
  hasArrived = true;
  Atomics.add(arrivals, 0, 1);
  Atomics.notify(arrivals, 0);
  for (let seen = 0; seen < dimensions.workers; seen = Atomics.load(arrivals, 0)) Atomics.wait(arrivals, 0, seen);
}

function run(task) {
  scheduler.table.start(task, index);
  const node = memory.get(task + TaskRecord.Body);
  Atomics.add(starts, node, 1);
  const children = [2 * node + 1, 2 * node + 2].filter((child) => child < starts.length);
  const parent = { task, waiting: children.length };
  for (const child of children) {
    const spawned = scheduler.pool.allocate();
    memory.set(spawned + TaskRecord.Body, child);
    parents.set(spawned, parent);
    scheduler.submit(spawned);
  }
  if (!hasArrived) rendezvous();
  if (children.length === 0) scheduler.finish(task);
}

function settle(task) {
  const parent = parents.get(task);
  parents.delete(task);
  scheduler.pool.release(task);
  if (--parent.waiting === 0) scheduler.finish(parent.task);
}

// A pending `waitAsync` does not keep a thread alive.
parentPort.on('message', () => {});
const loop = new Loop(scheduler, { run, settle });
for (;;) await loop.turn();
