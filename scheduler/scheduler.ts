import { Chooser } from './chooser.js';
import type { LaneProducer, Taker } from './lane.js';
import { type Layout, ThreadBlock } from './layout.js';
import { LocalQueue } from './local-queue.js';
import { Mailbox } from './mailbox.js';
import { Member } from './member.js';
import { type Memory, NULL } from './memory.js';
import { Status } from './parking.js';
import type { Policy, WorkerView } from './policy.js';
import { Priorities } from './priorities.js';
import { Random } from './random.js';
import { SharedQueue } from './shared-queue.js';
import { Shelf } from './shelf.js';
import type { TaskId } from './task-table.js';
import { Thief } from './thief.js';

/** How many sleepers a successful searcher may wake. Each delays its own task by a system call. */
const RECRUITS = 2;

/** The network, as far as the scheduler knows it. */
export interface Poller {
  /** Without blocking, passes each waiting task whose socket is ready to `Scheduler.release`. */
  poll(): void;
}

/** A worker's half of the scheduler: where its spawns go, and where it looks for the next task. */
export class Scheduler extends Member {
  poller: Poller | undefined = undefined;
  /** Whether this worker takes tasks that sockets have made ready, and tasks from beyond its own queues. */
  takesReady = true;
  takesShared = true;
  readonly pinned: Mailbox;
  readonly ready: SharedQueue;
  private readonly priorities: Priorities;
  private readonly local: LocalQueue;
  private readonly global: SharedQueue;
  private readonly shelf: Shelf;
  private readonly shelfLane: LaneProducer;
  private readonly thief: Thief;
  private readonly claimer: Taker;
  private readonly pinnedClaimer: Taker;
  /** Pinned tasks that would have been shelved. */
  private readonly heldPinned: TaskId[] = [];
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
    this.shelfLane = this.laneTo(layout.shelf());
    this.thief = new Thief(this, this.local);
    this.claimer = { take: (task) => table.claim(task, worker) };
    this.pinnedClaimer = { take: (task) => table.claimPinned(task, worker) };
    this.shelf = new Shelf(memory, layout, worker, this.claimer);
    this.priorities = new Priorities(memory, layout, this.claimer);
    this.chooser = new Chooser({}, this.view(0));
  }

  /** Milliseconds from one call of `nextInTurn` to the next. */
  get fairnessInterval(): number {
    return this.chooser.fairnessInterval;
  }

  /** Tasks taken from other workers' local queues. */
  get steals(): number {
    return this.thief.steals;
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
    this.shelf.mayHaveWork = true;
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
    return this.shelf.hasWork || (this.chooser.steals ? this.thief.count(1) > 0 : this.hasLocalWork());
  }

  /** Like `hasWork`, for the tasks that this worker would take. */
  hasWorkForItself(): boolean {
    if (this.watchesReady && this.ready.length > 0) return true;
    return (
      this.pinned.mayHaveMail || (this.takesShared ? this.hasWork() : this.shelf.hasRetries || this.hasLocalWork())
    );
  }

  /** Whether a thief would find anything in this worker's own queue. */
  hasLocalWork(): boolean {
    return this.thief.victims[this.thread].depth(1) > 0;
  }

  /** Hands the job of searching on. Call before running any user code. */
  stopSearching(): void {
    if (this.parking.stopSearching() && (this.hasWork() || this.ready.length > 0)) this.parking.announce();
    if (this.layout.regulars > RECRUITS) this.reinforce();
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
    this.shelf.addObstacle();
  }

  removeObstacle(): void {
    if (this.priorities.inUse) this.restorePriorities();
    this.shelf.removeObstacle();
    for (const task of this.heldPinned.splice(0)) this.pin(task, this.thread);
  }

  /** The shelf has no order but age, so the tasks there that have a priority go back to their own queues. */
  private restorePriorities(): void {
    for (let left = this.shelfLane.length; left > 0; left--) {
      const task = this.shelf.takeOwn();
      if (task === NULL) return;
      if (this.table.priority(task) === 'normal') this.shelve(task);
      else this.requeue(task);
    }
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
    const queued = this.global.length;
    return Math.min(limit, queued + (this.chooser.steals ? this.thief.count(limit - queued) : 0));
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
      this.shelf.take() ||
      (this.chooser.stealsFirst
        ? this.thief.steal(this.chooser) || this.nextShared()
        : this.nextShared() || this.thief.steal(this.chooser));
    if (task !== NULL) return task;
    this.shelf.mayHaveWork = true;
    return this.shelf.take() || this.priorities.nextLow();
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
    return this.pinned.pop(this.pinnedClaimer) || this.shelf.retry();
  }

  private nextFromSource(source: number): TaskId {
    if (source === 0) return this.global.lanes[this.layout.host].pop(this.claimer);
    if (source === 1) return this.pinned.pop(this.pinnedClaimer);
    if (source === 2) return this.shelf.take();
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
    return spilled || this.thief.victims[this.thread].claimOldest(this.thread) || this.global.pop(this.claimer);
  }

  private view(seed: number): WorkerView {
    const random = new Random(seed, this.thread);
    return {
      id: this.thread,
      workers: this.layout.workers,
      depthOf: (worker) => this.thief.victims[worker].depth(),
      random: (bound) => random.below(bound),
    };
  }
}
