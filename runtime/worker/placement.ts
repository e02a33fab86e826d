/**
 * Keeps I/O responsive while every core computes. A started task cannot move and nothing is preempted, so the only
 * remedy is to keep long tasks and waiting ones apart from the start.
 *
 * A runtime that serves I/O has one worker more than it has cores, and one of them, the *attendant*, starts no task
 * unless a socket has made it ready or its function is known to be quick. It is the spare worker at first. The role
 * passes to a worker that has far more *charges*: suspended tasks that a long one would hold up.
 *
 * One thread that takes every event is cheaper than several that race for each, so the others leave sockets alone until
 * somebody *calls for help*: the attendant when it has too much to do, or a `Vigil` when the attendant is stuck.
 * A helper that then meets a long task *drains*: it lets its charges finish first, while another worker may take that.
 *
 * Everything here is advice. Whatever these words hold, every task is on offer to some worker that will take it.
 */

import { Header } from '../../scheduler/layout.js';
import type { Memory } from '../../scheduler/memory.js';
import { Status } from '../../scheduler/parking.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { type Arena, Global, PerThread } from '../arena.js';
import { timeWord } from '../clock.js';
import { Drain, Stage } from './drain.js';
import { giveWay } from './give-way.js';
import type { Job } from './job.js';
import type { Runner } from './runner.js';

/** All guesses. How long help lasts: for a backlog, and for a handler that computes, which is likely to again. */
const HELP_MS = 50;
const LONG_HELP_MS = 1000;
const STALL_MS = 20;
/** An attendant that has not rested for this long is not keeping up. */
const OVERLOAD_MS = 5;
/** Connections that last cannot be shared out later. Past this many, they are from the start, if nothing computes. */
const MAX_CHARGES = 32;
/** How often the attendant makes sure that somebody keeps a vigil over its backlog. */
export const ALERT_MS = 2;

/** One worker's part. */
export class Placement {
  isAttendant = false;
  wokeAt = 0;
  private readonly memory: Memory;
  private readonly drain: Drain;

  constructor(
    private readonly arena: Arena,
    private readonly scheduler: Scheduler,
    private readonly runner: Pick<Runner, 'charges' | 'lastFinished'>,
    private readonly pacer: { readonly isOpen: boolean },
    wake: () => void,
  ) {
    this.drain = new Drain(runner, wake);
    this.memory = arena.memory;
    if (scheduler.thread === scheduler.layout.regulars) this.memory.compareAndSet(Header.Attendant, 0, this.spare + 1);
  }

  /** Changes at each of the attendant's steps. */
  get pulse(): number {
    return this.memory.get(this.arena.of(this.scheduler.attendant, PerThread.Pulse));
  }

  /** Call before each step: decides which queues the scheduler takes from. */
  review(now: number): void {
    const { scheduler } = this;
    this.isAttendant = scheduler.attendant === scheduler.thread;
    if (this.isAttendant) this.attend(now);
    this.drain.review();
    scheduler.takesShared = !this.isAttendant && this.drain.stage !== Stage.Draining;
    scheduler.takesReady = this.wantsEvents(now);
  }

  /** Call when this worker has found nothing to start. */
  onIdle(now: number): void {
    this.drain.finish();
    this.review(now);
  }

  /** Call once the parked status is stored. Whoever passed the role just before that found nobody to wake. */
  onParked(): void {
    const { attendant, thread, parking } = this.scheduler;
    if (this.isAttendant !== (attendant === thread)) parking.wake(thread, Status.Resting);
  }

  wantsEvents(now: number): boolean {
    const { attendant, thread } = this.scheduler;
    return attendant === thread || (this.drain.stage === Stage.None && (attendant < 0 || this.isHelpWanted(now)));
  }

  /** Readies this worker to start a claimed task, or else leaves the task to another and returns false. */
  takeOn(task: TaskId, { isReactive, reputation }: Job, now: number): boolean {
    if (isReactive && this.isAttendant) this.alert(now);
    if (isReactive || reputation.isQuick) return true;
    // The last alert may have been this worker's to answer.
    this.postponeAlert(now - ALERT_MS);
    const { scheduler } = this;
    if (scheduler.table.home(task) === scheduler.thread) {
      if (reputation.isLong) this.resign();
      return true;
    }
    if (!scheduler.takesShared || this.shieldCharges(task, reputation.isLong)) {
      this.review(now);
      scheduler.requeue(task);
      return false;
    }
    this.drain.finish();
    if (reputation.isLong) giveWay();
    return true;
  }

  onLongRun(job: Job, ms: number, now: number): void {
    // A first start loads and compiles code, and a task that then waits for good could never make up for that.
    if (!job.isWarm && this.runner.lastFinished !== job) return;
    const { isReactive, reputation } = job;
    reputation.debit(ms);
    if (!isReactive && reputation.isLong) this.memory.set(this.arena.global(Global.HasLongTasks), 1);
    if (isReactive && ms > STALL_MS) this.callForHelp(now, LONG_HELP_MS);
  }

  /** Has the attendant wake nobody to begin a vigil until `ALERT_MS` after `from`. */
  postponeAlert(from: number): void {
    this.memory.set(this.arena.global(Global.AlertedAt), timeWord(from));
  }

  reportStuck(): void {
    this.memory.store(this.arena.global(Global.AttendantIsStuck), 1);
    this.scheduler.parking.announce();
  }

  private callForHelp(now: number, ms: number = HELP_MS): void {
    if (this.helpLeft(now) > ms / 2) return;
    this.memory.store(this.arena.global(Global.HelpUntil), timeWord(now + ms));
    this.scheduler.parking.announce();
  }

  private get spare(): number {
    return this.scheduler.layout.regulars;
  }

  private isHelpWanted(now: number): boolean {
    return this.memory.get(this.arena.global(Global.AttendantIsStuck)) !== 0 || this.helpLeft(now) > 0;
  }

  private helpLeft(now: number): number {
    const left = (this.memory.get(this.arena.global(Global.HelpUntil)) - timeWord(now)) | 0;
    return left > 0 && left <= 2 * LONG_HELP_MS ? left : 0;
  }

  private attend(now: number): void {
    const { arena, memory, scheduler } = this;
    const { charges } = this.runner;
    const pulse = arena.of(scheduler.thread, PerThread.Pulse);
    memory.set(pulse, memory.get(pulse) + 1);
    memory.set(arena.of(scheduler.thread, PerThread.Charges), charges);
    const stuck = arena.global(Global.AttendantIsStuck);
    if (memory.get(stuck) !== 0) memory.set(stuck, 0);
    // With one core's worth of workers, a second thread would only take turns with this one.
    if (scheduler.layout.regulars === 1) return;
    const isCrowded = charges > MAX_CHARGES && memory.get(arena.global(Global.HasLongTasks)) === 0;
    if (isCrowded || !this.pacer.isOpen || now - this.wokeAt > OVERLOAD_MS) this.callForHelp(now);
  }

  /** The attendant may get stuck in the task that it is about to start, and those behind it must not wait for that. */
  private alert(now: number): void {
    const sinceMs = (timeWord(now) - this.memory.get(this.arena.global(Global.AlertedAt))) >>> 0;
    if ((sinceMs < ALERT_MS && !this.isHelpWanted(now)) || this.scheduler.ready.length === 0) return;
    this.postponeAlert(now);
    this.scheduler.parking.announce();
  }

  /** Begins to drain, or becomes the attendant, if the task would hold up enough charges. Returns whether it did. */
  private shieldCharges(task: TaskId, isLong: boolean): boolean {
    // A task's parent is not held up by it.
    const parents = Number(this.scheduler.table.spawner(task) === this.scheduler.thread);
    return (isLong && this.drain.begin(parents)) || this.takeRole(parents);
  }

  /** An attendant with no charges gives the role back to the spare. */
  private resign(): void {
    if (this.isAttendant && this.runner.charges === 0) this.passRole(this.scheduler.thread, this.spare);
  }

  private takeRole(parents: number): boolean {
    const { attendant, thread } = this.scheduler;
    const charges = this.runner.charges - parents;
    if (attendant < 0 || charges <= 0) return false;
    const theirs = this.memory.get(this.arena.of(attendant, PerThread.Charges));
    return charges > 2 * theirs && this.passRole(attendant, thread);
  }

  private passRole(from: number, to: number): boolean {
    if (from === to || !this.memory.compareAndSet(Header.Attendant, from + 1, to + 1)) return false;
    this.scheduler.parking.wake(from, Status.Resting);
    this.scheduler.parking.wake(to, Status.Resting);
    return true;
  }
}
