import { Layout } from '../../dist/scheduler/layout.js';
import { Member } from '../../dist/scheduler/member.js';
import { NULL } from '../../dist/scheduler/memory.js';
import { recover } from '../../dist/scheduler/recovery.js';
import { Scheduler } from '../../dist/scheduler/scheduler.js';
import { LaneBlock, Phase, TaskRecord, ThreadBlock } from './constants.js';
import { Loop } from './loop.js';
import { SteppedMemory } from './stepped-memory.js';

export const CAPACITY = 4;
/** Where queue indices start: at zero, and just short of the signed and the unsigned wrap. */
export const ORIGINS = [0, 2 ** 31 - 3, -3];

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Calls `take` until it returns `NULL`. */
export function drain(take) {
  const tasks = [];
  for (let task = take(); task !== NULL; task = take()) tasks.push(task);
  return tasks;
}

/** A tiny runtime whose threads are all simulated on this one, with a history of each task. */
export class Rig {
  histories = [];
  #waiters = new Set();
  #loops = [];

  constructor({ workers = 2, origin = 0, policy = () => ({}) } = {}) {
    this.policy = policy;
    this.layout = new Layout({ workers, queueCapacity: CAPACITY, maxTasks: 64 * (workers + 2) });
    this.words = new Int32Array(new SharedArrayBuffer(this.layout.end * 4));
    this.#startIndicesAt(origin);
    this.workers = times(workers, (worker) => this.#join(Scheduler, worker));
    this.host = this.#join(Member, this.layout.host);
  }

  /** Submits a new task, or pins it if it has a `home`. */
  spawn(member, home) {
    const task = member.pool.allocate();
    const history = { task, home, isPublished: false, startedOn: [], settled: 0, failed: 0 };
    this.words[task + TaskRecord.Body] = this.histories.push(history) - 1;
    if (home === undefined) member.submit(task);
    else member.pin(task, home);
    history.isPublished = true;
    return task;
  }

  spawnMany(member, count, home) {
    return times(count, () => this.spawn(member, home));
  }

  start(worker, task) {
    worker.table.start(task, worker.thread);
    this.historyOf(task).startedOn.push(worker.thread);
  }

  run(worker, task) {
    this.start(worker, task);
    worker.finish(task);
  }

  settle(member, task) {
    member.pool.release(task);
    this.historyOf(task).settled++;
  }

  historyOf(task) {
    return this.histories[this.words[task + TaskRecord.Body]];
  }

  loopOf(member) {
    return this.#loops[member.thread];
  }

  /** Gives turns to the threads that are awake until none is. A parked thread runs only if it is notified. */
  runUntilQuiet({ except } = {}) {
    const canRun = ({ member, isStuck }) =>
      member !== except && !isStuck && !this.#waiters.has(this.layout.thread(member.thread));
    for (let loop = this.#loops.find(canRun); loop; loop = this.#loops.find(canRun)) loop.turn();
  }

  recover(dead) {
    // A spawn that was cut short counts if it got as far as the state word.
    for (const history of this.histories) {
      history.isPublished ||= this.#isCurrent(history) && this.host.table.phase(history.task) !== Phase.Free;
    }
    recover(this.host, dead.thread, (task) => this.historyOf(task).failed++);
  }

  replace(dead) {
    this.#waiters.delete(this.layout.thread(dead.thread));
    const heir = this.#join(Scheduler, dead.thread);
    this.workers[dead.thread] = heir;
    heir.pool.adopt();
    return heir;
  }

  /** The tasks that did not start once, in the right place, and settle once. Only `dead` may have failed any. */
  faults(dead) {
    return this.histories.filter(({ isPublished, startedOn, home, settled, failed }) => {
      const expected = isPublished ? 1 : 0;
      const isMisplaced = startedOn.some((worker) => worker !== (home ?? worker));
      const mayFail = dead !== undefined && startedOn[0] === dead.thread;
      return startedOn.length !== expected || settled !== expected || isMisplaced || failed > (mayFail ? 1 : 0);
    });
  }

  #isCurrent(history) {
    return this.historyOf(history.task) === history;
  }

  #join(Role, thread) {
    const member = new Role(new SteppedMemory(this.words.buffer, this.#waiters), this.layout, thread);
    if (Role === Scheduler) member.follow(this.policy);
    this.#loops[thread] = new Loop(member, {
      run: (task) => this.run(member, task),
      settle: (task) => this.settle(member, task),
    });
    return member;
  }

  #startIndicesAt(origin) {
    const { layout, words } = this;
    for (let worker = 0; worker < layout.workers; worker++) {
      words[layout.thread(worker) + ThreadBlock.Top] = origin;
      words[layout.thread(worker) + ThreadBlock.Bottom] = origin;
    }
    for (let lane = layout.globalQueue(); lane < layout.records.start; lane += LaneBlock.Words) {
      words[lane + LaneBlock.Head] = origin;
      words[lane + LaneBlock.Tail] = origin;
    }
  }
}
