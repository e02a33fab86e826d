import { performance } from 'node:perf_hooks';
import type { Counters } from '../metrics.js';
import type { Jobs } from './jobs.js';
import type { Placement } from './placement.js';
import { LONG_MS } from './reputation.js';
import type { Runner } from './runner.js';

/** Keeps count of the time that a worker is busy, and of which functions take it. */
export class Timesheet {
  /** The loop's idle time, which stands still while this worker is awake, and its busy time at the last slice. */
  private idleMs = 0;
  private judgedAtMs = Infinity;
  /** What to subtract from the loop's busy time to get this worker's: its start-up, less its predecessors' work. */
  private readonly busyOffset: number;

  constructor(
    private readonly counters: Counters,
    private readonly runner: Runner,
    private readonly jobs: Jobs,
    private readonly placement: Placement,
  ) {
    this.busyOffset = performance.now() - performance.nodeTiming.idleTime - counters.busyMs;
  }

  onWake(now: number): void {
    this.idleMs = performance.nodeTiming.idleTime;
    this.counters.setBusy(this.busyMs(now), now);
  }

  onPark(now: number): void {
    this.counters.setBusy(this.busyMs(now), undefined);
  }

  /** Puts the time since the last call down to the task that most likely took it. */
  judgeSlice(now: number): void {
    const { runner } = this;
    const busyMs = this.busyMs(now);
    const sliceMs = busyMs - this.judgedAtMs;
    this.judgedAtMs = busyMs;
    if (sliceMs < LONG_MS) {
      runner.lastFinished?.reputation.credit();
    } else {
      const culprit = runner.lastRun ?? (runner.waiting > 0 ? this.jobs.last : undefined);
      if (culprit !== undefined) this.placement.onLongRun(culprit, sliceMs, now);
    }
    runner.lastRun = undefined;
    runner.lastFinished = undefined;
  }

  private busyMs(now: number): number {
    return now - this.idleMs - this.busyOffset;
  }
}
