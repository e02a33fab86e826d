import { Chooser } from './chooser.js';
import type { LaneProducer, Taker } from './lane.js';
import { type Layout, ThreadBlock } from './layout.js';
import { LocalQueue, Stealer } from './local-queue.js';
import { Mailbox } from './mailbox.js';
import { Member } from './member.js';
import { type Memory, NULL } from './memory.js';
import { Status } from './parking.js';
import type { Policy, WorkerView } from './policy.js';
import { Priorities } from './priorities.js';
import { Random } from './random.js';
import { SharedQueue } from './shared-queue.js';
import type { TaskId } from './task-table.js';

/** How many sleepers a successful searcher may wake. Each delays its own task by a system call. */
const RECRUITS = 2;

/** The network, as far as the scheduler knows it. */
export interface Poller {
  /** Without blocking, passes each waiting task whose socket is ready to `Scheduler.release`. */
  poll(): void;
}

/** A worker's half of the scheduler: where its spawns go, and where it looks for the next task. */
export class Scheduler extends Member {
  /** Tasks taken from other workers' local queues. */
  steals = 0;
  poller: Poller | undefined = undefined;
  /** Whether this worker takes tasks that sockets have made ready, and tasks from beyond its own queues. */
  takesReady = true;
  takesShared = true;
  readonly pinned: Mailbox;
  readonly ready: SharedQueue;
  private readonly priorities: Priorities;
  private readonly local: LocalQueue;
  private readonly global: SharedQueue;
  /** Tasks that some worker claimed but could not start yet. */
  private readonly shelf: SharedQueue;
  private readonly shelfLane: LaneProducer;
  private readonly stealers: readonly Stealer[];
  private readonly claimer: Taker;
  private readonly pinnedClaimer: Taker;
  /** Reasons why this worker would only put shelved tasks back. */
  private obstacles = 0;
  /** How many of its own shelved tasks this worker should try again, obstacles or not. */
  private retries = 0;
  /** Pinned tasks that would have been shelved. */
  private readonly heldPinned: TaskId[] = [];
  private shelfMayHaveWork = true;
  private ticks = 0;
  private rescues = 0;
  private rescueAt = 0;
  private rescueInterval = 1;
  private liveAtRescue = 0;
  private chooser: Chooser;
  /** A copy of the chooser's, since it is read twice for every task. */
  private isPlain = true;

  constructor(memory: Memory, layout: Layout, worker: number) {
    super(memory, layout, worker);
    const { table } = this;
    this.pinned = new Mailbox(
      memory,
      layout,
      layout.pinnedQueue(worker),
      layout.thread(worker) + ThreadBlock.PinnedBell,
    );
    this.local = new LocalQueue(memory, layout, table, worker, this.globalLane);
    this.global = new SharedQueue(memory, layout, layout.globalQueue());
    this.ready = new SharedQueue(memory, layout, layout.readyQueue());
    this.shelf = new SharedQueue(memory, layout, layout.shelf());
    this.shelfLane = this.laneTo(layout.shelf());
    this.stealers = Array.from({ length: layout.workers }, (_, victim) => new Stealer(memory, layout, table, victim));
    this.claimer = { take: (task) => table.claim(task, worker) };
    this.pinnedClaimer = { take: (task) => table.claimPinned(task, worker) };
    this.priorities = new Priorities(memory, layout, this.claimer);
    this.chooser = new Chooser({}, this.view(0));
  }

  /** Milliseconds from one call of `nextInTurn` to the next. */
  get fairnessInterval(): number {
    return this.chooser.fairnessInterval;
  }

  follow(policy: Policy, seed: number = 0): void {
    const view = this.view(seed);
    this.chooser = new Chooser(policy(view), view);
    this.isPlain = this.chooser.isPlain;
  }

  override submit(task: TaskId): void {
    if (this.isPlain) {
      this.local.push(task);
      this.parking.announce();
    } else {
      this.submitByPolicy(task);
    }
  }

  /**
   * Claims the next task, or returns `NULL`. The order is Go's: local, global, poller, steal. But a task whose socket
   * is already known to be ready goes first, since a peer is waiting for it.
   */
  next(): TaskId {
    const ready = this.nextReady();
    if (ready !== NULL) return ready;
    if (!this.takesShared) return this.nextOwn() || this.poll();
    return this.priorities.nextHigh() || this.nextLocal() || this.nextFromElsewhere();
  }

  /** The fairness tick: like `next`, but the sources that a busy worker would never reach take turns to go first. */
  nextInTurn(): TaskId {
    if (this.takesReady) this.poller?.poll();
    this.ready.rotate();
    if (!this.takesShared) return (this.ticks++ & 1 ? this.nextAssigned() : this.nextOwn()) || this.next();
    const prioritised = this.priorities.nextInTurn();
    if (prioritised !== NULL) return prioritised;
    this.global.rotate();
    this.shelfMayHaveWork = true;
    const turn = this.ticks++;
    for (let offset = 0; offset < 4; offset++) {
      const task = this.nextFromSource((turn + offset) % 4);
      if (task !== NULL) return task;
    }
    return this.next();
  }

  /** Whether a task that any worker may run is waiting. Stale hints can make this true, but nothing makes it false. */
  hasWork(): boolean {
    if (this.global.length > 0 || this.priorities.hasWork) return true;
    if (this.retries > 0 || (this.obstacles === 0 && this.shelf.length > 0)) return true;
    if (!this.chooser.steals) return this.hasLocalWork();
    for (let victim = 0; victim < this.stealers.length; victim++) {
      if (this.stealers[victim].depth(1) > 0) return true;
    }
    return false;
  }

  /** Like `hasWork`, for the tasks that this worker would take. */
  hasWorkForItself(): boolean {
    if (this.watchesReady && this.ready.length > 0) return true;
    return this.pinned.mayHaveMail || (this.takesShared ? this.hasWork() : this.retries > 0 || this.hasLocalWork());
  }

  /** Whether a thief would find anything in this worker's own queue. */
  hasLocalWork(): boolean {
    return this.stealers[this.thread].depth(1) > 0;
  }

  /** Hands the job of searching on. Call before running any user code. */
  stopSearching(): void {
    if (this.parking.stopSearching() && (this.hasWork() || this.ready.length > 0)) this.parking.announce();
    if (this.layout.regulars > RECRUITS) this.reinforce();
  }

  /** Leaves a claimed task to a worker that `takesShared`. */
  decline(task: TaskId): void {
    this.handOver(task, this.globalLane);
    this.parking.announce();
  }

  /** Gives up a claimed task that this worker cannot start until an obstacle clears. Others may, in the meantime. */
  shelve(task: TaskId): void {
    if (this.table.home(task) === this.thread) {
      this.heldPinned.push(task);
      return;
    }
    this.handOver(task, this.shelfLane);
    // Not `announce`: the searcher that it relies on may have the same obstacle.
    this.parking.wakeWorkers();
  }

  addObstacle(): void {
    this.obstacles++;
  }

  removeObstacle(): void {
    this.obstacles--;
    for (const task of this.heldPinned.splice(0)) this.pin(task, this.thread);
    this.retries = this.shelf.lanes[this.thread].length;
    this.shelfMayHaveWork = true;
  }

  /**
   * One searcher waking the next would take as many wake-ups, end to end, as there are workers. So while tasks outnumber
   * searchers, each that succeeds calls more, and their number grows geometrically.
   */
  private reinforce(): void {
    const { parking } = this;
    if (parking.count(Status.Asleep) === 0) return;
    const searching = parking.count(Status.Searching);
    let unclaimed = this.countWaiting(searching + RECRUITS) - searching;
    while (unclaimed > 0 && parking.recruit()) unclaimed--;
  }

  /** An estimate of the tasks that a searcher could take, up to `limit`. */
  private countWaiting(limit: number): number {
    let count = this.global.length;
    for (let victim = 0; this.chooser.steals && victim < this.stealers.length && count < limit; victim++) {
      count += this.stealers[victim].depth(limit - count);
    }
    return Math.min(count, limit);
  }

  private submitByPolicy(task: TaskId): void {
    const { chooser } = this;
    // A worker that keeps away from the global queue must still be able to run its own tasks' children.
    if (chooser.spawnsLocally() || !this.takesShared) this.local.push(task);
    else this.handOver(task, this.globalLane);
    if (chooser.steals || this.backlog > 0) this.parking.announce();
  }

  private nextFromElsewhere(): TaskId {
    const task =
      this.pinned.pop(this.pinnedClaimer) ||
      this.unshelve() ||
      (this.chooser.stealsFirst ? this.steal() || this.nextShared() : this.nextShared() || this.steal());
    if (task !== NULL) return task;
    this.shelfMayHaveWork = true;
    return this.unshelve() || this.priorities.nextLow();
  }

  private nextShared(): TaskId {
    return this.global.pop(this.claimer) || this.poll();
  }

  private get watchesReady(): boolean {
    return this.poller !== undefined && this.takesReady;
  }

  private nextReady(): TaskId {
    return this.watchesReady ? this.ready.pop(this.claimer) : NULL;
  }

  private poll(): TaskId {
    if (this.takesReady) this.poller?.poll();
    return this.nextReady();
  }

  private nextOwn(): TaskId {
    return this.nextLocal() || this.nextAssigned();
  }

  private nextLocal(): TaskId {
    return this.isPlain || this.chooser.takesNewest() ? this.local.claimNewest() : this.local.claimOldest();
  }

  private nextAssigned(): TaskId {
    return this.pinned.pop(this.pinnedClaimer) || this.retry();
  }

  private nextFromSource(source: number): TaskId {
    if (source === 0) return this.global.lanes[this.layout.host].pop(this.claimer);
    if (source === 1) return this.pinned.pop(this.pinnedClaimer);
    if (source === 2) return this.unshelve();
    return this.rescue();
  }

  /**
   * Claims an old nested task, which newest-first order could pass over for ever. In a fork-join tree each rescue
   * opens another subtree and buries the current one, so rescues back off for as long as they add live tasks.
   */
  private rescue(): TaskId {
    if (this.ticks < this.rescueAt) return NULL;
    const live = this.pool.inUse;
    this.rescueInterval = live > this.liveAtRescue ? this.rescueInterval * 2 : 1;
    this.rescueAt = this.ticks + this.rescueInterval;
    this.liveAtRescue = live;
    // Each worker's overflow, and then the local queue, takes its turn to go first.
    const first = this.rescues++ % this.layout.threads;
    const spilled = first === this.layout.host ? NULL : this.global.lanes[first].pop(this.claimer);
    return spilled || this.stealers[this.thread].claimOldest(this.thread) || this.global.pop(this.claimer);
  }

  private retry(): TaskId {
    if (this.retries === 0) return NULL;
    const task = this.shelf.lanes[this.thread].pop(this.claimer);
    this.retries = task === NULL ? 0 : this.retries - 1;
    return task;
  }

  private unshelve(): TaskId {
    const retried = this.retry();
    if (retried !== NULL || this.obstacles > 0 || !this.shelfMayHaveWork) return retried;
    const task = this.shelf.pop(this.claimer);
    this.shelfMayHaveWork = task !== NULL;
    return task;
  }

  /** Tries every other worker once, from the policy's choice on. */
  private steal(): TaskId {
    if (!this.chooser.steals) return NULL;
    const { workers } = this.layout;
    const first = this.chooser.firstVictim();
    for (let offset = 0; offset < workers; offset++) {
      const victim = (first + offset) % workers;
      const task = victim === this.thread ? NULL : this.stealers[victim].claimOldest(this.thread);
      if (task === NULL) continue;
      this.steals++;
      this.stealRest(this.stealers[victim]);
      return task;
    }
    return NULL;
  }

  /** Moves the rest of this worker's share to its own queue. Each task is claimed on the way, so none can be lost. */
  private stealRest(victim: Stealer): void {
    const { share } = this.chooser;
    if (share === undefined) return;
    for (let left = share(victim.depth() + 1) - 1; left > 0; left--) {
      const task = victim.claimOldest(this.thread);
      if (task === NULL) return;
      this.steals++;
      this.local.push(task);
      // A worker that parked while the task was between queues did not see it.
      this.parking.announce();
    }
  }

  private view(seed: number): WorkerView {
    const random = new Random(seed, this.thread);
    return {
      id: this.thread,
      workers: this.layout.workers,
      depthOf: (worker) => this.stealers[worker].depth(),
      random: (bound) => random.below(bound),
    };
  }
}
