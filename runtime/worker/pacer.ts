import { performance } from 'node:perf_hooks';
import { setTimeout } from 'node:timers';
import type { Job } from './job.js';

/** How much computing a worker may take on ahead of time. Timers tick each millisecond, so less would leave it idle. */
const BUDGET_MS = 2;
const REVIEW_MS = 1;
/** So that two tasks always fit, and one's wait overlaps the other's computing. */
const MAX_COST_MS = BUDGET_MS / 2;
/** A loop that has waited this long for events had nothing ready. */
const IDLE_MS = 0.1;
/** Guesses. The first is slow enough that workers which start a few milliseconds apart still share a batch. */
const RAMP = 1.25;
const SMOOTHING = 0.25;

/** A suspended task's share of the budget. */
export interface Debt {
  readonly job: Job;
  debtMs: number;
  round: number;
}

/**
 * Keeps a worker from hoarding tasks.
 *
 * A started task cannot be stolen. One that awaits a file and then computes looks free when it starts, so an eager
 * worker would start thousands and compute alone. Each task that suspends on something other than its own children
 * therefore counts against a budget, by what its function has lately cost after resuming, until it settles.
 *
 * Tasks that wait for long, or for each other, are not about to compute. When a review finds that none has settled
 * their debts are forgiven, so a worker with time on its hands always starts more.
 */
export class Pacer {
  private readonly wake: () => void;
  private debtMs = 0;
  private round = 0;
  private lastJob: Job | undefined;
  private reviewing = false;
  /** Since the last review: whether any suspended task has settled, and whether one with a debt has. */
  private anySettled = false;
  private anyRepaid = false;
  private reviewedAt = 0;
  private idleAtReview = 0;
  /** The loop's busy time up to which the computing has been put down to some task. */
  private accountedMs = 0;

  constructor(wake: () => void) {
    this.wake = wake;
  }

  get isOpen(): boolean {
    return this.debtMs < BUDGET_MS;
  }

  /** Like `isOpen`, and if it is not, sees to it that the worker is woken when it may be. */
  admits(now: number): boolean {
    if (this.isOpen) return true;
    if (now - this.reviewedAt >= REVIEW_MS) this.review(now);
    if (this.isOpen) return true;
    if (!this.reviewing) setTimeout(this.endWait, REVIEW_MS);
    this.reviewing = true;
    return false;
  }

  charge(debt: Debt, now: number): void {
    if (this.debtMs === 0) this.beginPeriod(now);
    debt.debtMs = debt.job.costMs;
    debt.round = this.round;
    this.debtMs += debt.debtMs;
    this.lastJob = debt.job;
  }

  repay(debt: Debt): void {
    const busyMs = performance.now() - performance.nodeTiming.idleTime;
    const { job } = debt;
    const sample = Math.max(0, busyMs - this.accountedMs);
    this.accountedMs = busyMs;
    job.costMs = Math.min(MAX_COST_MS, job.costMs + (sample - job.costMs) * SMOOTHING);
    this.anySettled = true;
    if (debt.round === this.round) {
      this.anyRepaid = true;
      this.debtMs = Math.max(0, this.debtMs - debt.debtMs);
    }
    debt.debtMs = 0;
  }

  /** Time that went on starting tasks, and says nothing of what resuming one costs. */
  excuse(ms: number): void {
    this.accountedMs += ms;
  }

  forgive(): void {
    this.debtMs = 0;
    this.round++;
  }

  private review(now: number): void {
    const wasIdle = performance.nodeTiming.idleTime - this.idleAtReview > IDLE_MS;
    if (!this.anySettled && this.lastJob !== undefined && wasIdle) this.lastJob.costMs /= RAMP;
    if (!this.anySettled || (wasIdle && !this.anyRepaid)) this.forgive();
    this.beginPeriod(now);
  }

  private beginPeriod(now: number): void {
    this.reviewedAt = now;
    this.idleAtReview = performance.nodeTiming.idleTime;
    this.anySettled = false;
    this.anyRepaid = false;
  }

  private readonly endWait = (): void => {
    this.reviewing = false;
    this.wake();
  };
}
