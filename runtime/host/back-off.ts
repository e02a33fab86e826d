const FIRST_MS = 10;
const LONGEST_MS = 1000;

/** Keeps a worker that dies before it has done any work from being replaced in a tight loop. */
export class BackOff {
  /** How many in a row have died before they were ready. */
  failedStarts = 0;
  private nextMs = 0;
  private tasksRun = 0;

  /** Returns how long to wait before starting another. `tasksRun` counts those of all its predecessors too. */
  afterDeath(wasReady: boolean, tasksRun: number): number {
    this.failedStarts = wasReady ? 0 : this.failedStarts + 1;
    const delayMs = tasksRun > this.tasksRun ? 0 : this.nextMs;
    this.tasksRun = tasksRun;
    this.nextMs = Math.min(LONGEST_MS, delayMs * 2 || FIRST_MS);
    return delayMs;
  }
}
