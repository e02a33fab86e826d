import { Status } from '../../scheduler/parking.js';
import type { Scheduler } from '../../scheduler/scheduler.js';

/**
 * A worker that follows hard on a producer's heels pulls the queue's cache lines away from it for every task, and
 * halves its speed. So after a burst of tasks it lets the next burst build up. A lone task causes no delay.
 */
const SLIP_PER_TASK_MS = 0.0005;
const MAX_SLIP_MS = 0.01;
/** With more threads awake than cores, a searcher waits off its core. Publishers are spared waking it meanwhile. */
const LURK_MS = 0.1;

interface Searcher {
  /** Looks once, after a lurk. */
  look(): boolean;
  spin(delayMs: number): boolean;
}

/** What a worker does between running out of tasks and parking. */
export class Search {
  /** Whether the others count on this worker to find new tasks, so that it owes a `stop`. */
  isOn = false;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly cpus: number,
    private readonly searcher: Searcher,
  ) {}

  /** Returns whether work came. `burst` is how many tasks the worker has started since it last ran out. */
  linger(burst: number, expectsMail: boolean, isWaiting: boolean): boolean {
    const { searcher } = this;
    const { parking, layout } = this.scheduler;
    const searching = parking.count(Status.Searching);
    const hasCore = searching + parking.count(Status.Active) <= this.cpus;
    // As in Go, at most half of the workers search at once.
    if (!this.isOn && searching * 2 >= layout.regulars) return hasCore && expectsMail && searcher.spin(0);
    if (!hasCore && (expectsMail || isWaiting)) return false;

    parking.startSearching();
    this.isOn = true;
    if (hasCore) return searcher.spin(expectsMail ? 0 : Math.min(MAX_SLIP_MS, (burst - 1) * SLIP_PER_TASK_MS));
    parking.lurk(LURK_MS);
    return searcher.look();
  }

  stop(): void {
    if (!this.isOn) return;
    this.isOn = false;
    this.scheduler.stopSearching();
  }
}
