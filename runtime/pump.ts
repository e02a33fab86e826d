import { AsyncResource } from 'node:async_hooks';
import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers';
import type { Member } from '../scheduler/member.js';
import { type Parked, Status } from '../scheduler/parking.js';
import { Patience, SPIN_MS } from './patience.js';

/** How long Pilfer keeps a thread before its timers and I/O get a turn, which costs about 2 µs. */
export const SLICE_MS = 1;
const POLLS_PER_CLOCK_READ = 8;

const resolved = Promise.resolve();
const { nextTick } = process;
/** Made at load, since a pump may be made by a spawn that has task-locals or is in a scope. */
const rootContext = new AsyncResource('Pilfer');

/**
 * Shares a thread between the scheduler and Node's event loop.
 *
 * It works in steps. Between steps every pending microtask runs, so tasks that can continue do so before others start;
 * once a slice, the event loop turns. With nothing to do it spins briefly and then parks on `Atomics.waitAsync`, which
 * leaves the event loop running.
 */
export abstract class Pump {
  protected readonly member: Member;
  protected readonly patience = new Patience();
  protected stopped = false;
  /** The clock at the start of the current step. */
  protected now = 0;
  /** Those who have yielded since the last turn, and those who did before it. */
  private yielding: PromiseWithResolvers<void> | undefined = undefined;
  private yielded: PromiseWithResolvers<void> | undefined = undefined;
  private awake = false;
  /** A wait cannot be withdrawn, so one left over from an earlier park serves the next. */
  private waiting = false;
  private sliceEnd = 0;

  constructor(member: Member) {
    this.member = member;
  }

  /** Does a little work. Returns false if there was none. */
  protected abstract work(): boolean;
  /** Whether `work` would find something. */
  protected abstract hasWork(): boolean;
  /** Waits a moment for work, if that is worth it here, and returns whether any came. */
  protected abstract linger(): boolean;
  /** Says how deeply to park. */
  protected abstract beginPark(): Parked;
  protected abstract onWake(isSearching: boolean): void;
  protected onParked(): void {}
  protected beforeUserCode(): void {}

  /** Call when this thread's own code has made work for it. */
  wake(): void {
    if (this.awake) return;
    this.unpark();
    // Otherwise the caller's `AsyncLocalStorage` values would pass to every task started from here on.
    rootContext.runInAsyncScope(this.afterMicrotasks, this);
  }

  /** Resolves after a turn of the event loop, and then a slice of other work or as much of it as there is. */
  yield(): Promise<void> {
    this.wake();
    this.yielding ??= Promise.withResolvers();
    return this.yielding.promise;
  }

  private unpark(): void {
    this.awake = true;
    this.now = performance.now();
    this.sliceEnd = this.now + SLICE_MS;
    this.onWake(this.member.parking.unpark());
  }

  private readonly step = (): void => {
    while (!this.stopped) {
      this.now = performance.now();
      const isOverdue = this.now > this.sliceEnd;
      if ((!isOverdue && this.work()) || this.resumeYielded()) {
        this.afterMicrotasks();
        return;
      }
      if (isOverdue || this.yielding !== undefined) {
        this.beforeUserCode();
        setImmediate(this.turn);
        return;
      }
      if (!(this.patience.allowsSpin() && this.linger()) && this.park()) return;
    }
  };

  private readonly turn = (): void => {
    this.sliceEnd = performance.now() + SLICE_MS;
    this.yielded = this.yielding;
    this.yielding = undefined;
    this.step();
  };

  private resumeYielded(): boolean {
    if (this.yielded === undefined) return false;
    this.beforeUserCode();
    this.yielded.resolve();
    this.yielded = undefined;
    return true;
  }

  /** Node runs a tick that was queued by a microtask only when no microtasks are left. */
  private afterMicrotasks(): void {
    resolved.then(this.queueStep);
  }

  private readonly queueStep = (): void => nextTick(this.step);

  /** Polls for work, starting after `delayMs`. */
  protected spin(delayMs: number): boolean {
    if (delayMs > 0) while (performance.now() < this.now + delayMs);
    const deadline = this.now + delayMs + SPIN_MS;
    do {
      for (let poll = 0; poll < POLLS_PER_CLOCK_READ; poll++) if (this.hasWork()) return this.patience.record(true);
    } while (performance.now() < deadline);
    return this.patience.record(false);
  }

  /** Returns false if work turned up in the meantime. */
  private park(): boolean {
    const { parking } = this.member;
    const status = this.beginPark();
    if (this.stopped) return true;
    parking.park(status);
    this.onParked();
    if (this.hasWork() || !this.wait(status)) {
      // Work published while this worker was searching woke nobody, so it must pass the search on.
      this.onWake(parking.unpark() || status >= Status.Dozing);
      return false;
    }
    this.awake = false;
    return true;
  }

  private wait(status: Parked): boolean {
    this.waiting ||= this.member.parking.woken(status)?.then(this.onNotified) !== undefined;
    return this.waiting;
  }

  private readonly onNotified = (): void => {
    this.waiting = false;
    this.wake();
  };
}
