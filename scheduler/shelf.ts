import type { Taker } from './lane.js';
import type { Layout } from './layout.js';
import { type Memory, NULL } from './memory.js';
import { SharedQueue } from './shared-queue.js';
import type { TaskId } from './task-table.js';

/** One worker's view of the tasks that some worker claimed but could not start yet. */
export class Shelf {
  /** Whether to look at the next `take`. It is cleared by finding nothing, to keep the shelf off the hot path. */
  mayHaveWork = true;
  private readonly queue: SharedQueue;
  private readonly worker: number;
  private readonly claimer: Taker;
  /** Reasons why this worker would only put shelved tasks back. */
  private obstacles = 0;
  /** How many of its own shelved tasks this worker should try again, obstacles or not. */
  private retries = 0;

  constructor(memory: Memory, layout: Layout, worker: number, claimer: Taker) {
    this.queue = new SharedQueue(memory, layout, layout.shelf());
    this.worker = worker;
    this.claimer = claimer;
  }

  get hasRetries(): boolean {
    return this.retries > 0;
  }

  get hasWork(): boolean {
    return this.hasRetries || (this.obstacles === 0 && this.queue.length > 0);
  }

  addObstacle(): void {
    this.obstacles++;
  }

  removeObstacle(): void {
    this.obstacles--;
    this.retries = this.queue.lanes[this.worker].length;
    this.mayHaveWork = true;
  }

  /** Claims a task that this worker shelved itself. */
  takeOwn(): TaskId {
    return this.queue.lanes[this.worker].pop(this.claimer);
  }

  retry(): TaskId {
    if (this.retries === 0) return NULL;
    const task = this.takeOwn();
    this.retries = task === NULL ? 0 : this.retries - 1;
    return task;
  }

  take(): TaskId {
    const retried = this.retry();
    if (retried !== NULL || this.obstacles > 0 || !this.mayHaveWork) return retried;
    const task = this.queue.pop(this.claimer);
    this.mayHaveWork = task !== NULL;
    return task;
  }
}
