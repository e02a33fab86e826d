import { performance } from 'node:perf_hooks';
import { Status } from '../../scheduler/parking.js';
import type { Poller, Scheduler } from '../../scheduler/scheduler.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { type Arena, Global, PerThread } from '../arena.js';
import { backOff } from '../net/accepting.js';
import { attachPoller, type SharedPoller } from '../net/shared-poller.js';
import type { Probe } from '../observe/probe.js';
import type { Placement } from './placement.js';
import { Vigil } from './vigil.js';

/** A poll is a system call, so a worker that keeps running out of tasks makes no more than one in this long. */
const POLL_GAP_MS = 0.05;
/** A guess. */
const BUSY_MS = 2;
/** Every watcher wakes for every event, so there are few; with two, one stays asleep when the other takes a task. */
const WATCHERS = 2;

/**
 * A worker's part in tending the shared poller.
 *
 * No worker owns it, so it is never left to a busy one. Those that are awake poll it between tasks. Of those that are
 * parked, all watch it from their event loops until `WATCHERS` are `Asleep`, and so certain to respond. The last of
 * these to wake rouses a successor. A parker stores its status and then counts them; a waker stores its status and then
 * looks for parkers; one sees the other.
 *
 * The attendant always watches. While it copes alone, the other watchers take an event only as a cue to keep a `Vigil`.
 */
export class Network implements Poller {
  private poller: SharedPoller | undefined = undefined;
  private readonly vigil: Vigil;
  private retry: Promise<void> | undefined = undefined;
  private isWatching = false;
  private isListening = false;
  private polledAt = 0;
  private foundAt = -Infinity;

  constructor(
    private readonly arena: Arena,
    private readonly scheduler: Scheduler,
    private readonly placement: Placement,
    private readonly probe: Probe,
    private readonly wake: () => void,
  ) {
    this.vigil = new Vigil(placement, scheduler, { poll: this.pollNow, onEnd: this.onVigilEnd });
    arena.memory.store(arena.of(scheduler.thread, PerThread.WatchesPoller), 0);
  }

  /** Most runtimes never have a poller. Whoever makes one wakes the workers, which then come here. */
  attach(): boolean {
    if (this.poller !== undefined) return true;
    const id = this.arena.memory.load(this.arena.global(Global.Poller));
    if (id === 0 || this.retry !== undefined) return false;
    try {
      this.poller = attachPoller(id, this.arena.reportsOf(this.scheduler.thread), this.onReady, this.onEvents);
    } catch {
      // Another thread has loaded the addon, so this one can only be short of descriptors.
      this.retry = backOff().then(() => {
        this.retry = undefined;
        this.wake();
      });
      return false;
    }
    this.scheduler.poller = this;
    return true;
  }

  poll(): void {
    const now = performance.now();
    if (now - this.polledAt < POLL_GAP_MS) return;
    this.polledAt = now;
    if (this.poller !== undefined) this.probe.poll(this.poller);
  }

  /** Whether the next task is likely to come from a socket. Spinning would not see it, and watching will. */
  isBusy(now: number): boolean {
    return now - this.foundAt < BUSY_MS;
  }

  /** A worker that never runs out of tasks must look in on the attendant too, since there may be no idle one. */
  onTick(now: number): void {
    if (!this.scheduler.takesReady && now - this.placement.wokeAt > BUSY_MS) this.vigil.keep();
  }

  onParked(): void {
    if (!this.attach()) return;
    this.placement.onParked();
    const shouldWatch = this.placement.isAttendant || this.sleepingWatchers() < WATCHERS;
    if (this.scheduler.takesReady) this.vigil.end();
    else if (this.scheduler.takesShared) this.vigil.keepIfBusy();
    this.listen(shouldWatch && !this.vigil.isKept);
    if (shouldWatch === this.isWatching) return;
    this.isWatching = shouldWatch;
    this.arena.memory.store(this.arena.of(this.scheduler.thread, PerThread.WatchesPoller), Number(shouldWatch));
  }

  onWake(): void {
    if (!this.isWatching || this.sleepingWatchers() > 0) return;
    const { parking, layout } = this.scheduler;
    for (let worker = 0; worker < layout.workers; worker++) {
      if (this.watches(worker)) continue;
      const isReliable = parking.statusOf(worker) === Status.Asleep;
      parking.wake(worker, Status.Resting);
      if (isReliable) return;
    }
  }

  private readonly onReady = (task: TaskId): void => {
    // Not before: another watcher may have taken all that there was.
    this.wake();
    this.foundAt = this.polledAt;
    this.probe.onReady(task);
    const { scheduler } = this;
    if (!scheduler.table.claimWaiting(task, scheduler.thread)) return;
    // Once it is queued its record may become another task's, which the host would release if this worker died.
    this.poller?.forgetReport();
    scheduler.submitReady(task);
  };

  private readonly onEvents = (): void => {
    if (this.placement.wantsEvents(performance.now())) {
      this.pollNow();
    } else {
      this.listen(false);
      this.vigil.keep();
    }
  };

  private readonly pollNow = (): void => {
    this.polledAt = 0;
    this.poll();
  };

  private readonly onVigilEnd = (isNeeded: boolean): void => {
    this.listen(this.isWatching);
    if (isNeeded) this.wake();
  };

  private listen(isOn: boolean): void {
    if (isOn !== this.isListening) this.poller?.watch(isOn);
    this.isListening = isOn;
  }

  private watches(worker: number): boolean {
    return this.arena.memory.load(this.arena.of(worker, PerThread.WatchesPoller)) !== 0;
  }

  private sleepingWatchers(): number {
    const { parking, layout, thread } = this.scheduler;
    let count = 0;
    for (let worker = 0; worker < layout.workers; worker++) {
      if (worker !== thread && this.watches(worker) && parking.statusOf(worker) === Status.Asleep) count++;
    }
    return count;
  }
}
