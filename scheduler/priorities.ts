import type { Taker } from './lane.js';
import { Header, type Layout } from './layout.js';
import { type Memory, NULL } from './memory.js';
import { SharedQueue } from './shared-queue.js';
import type { TaskId } from './task-table.js';

/** How many fairness ticks in a row a lower priority may be passed over. A guess. */
const PATIENCE = 32;

/** One worker's view of the two queues that come before and after all the others. */
export class Priorities {
  private readonly memory: Memory;
  private readonly claimer: Taker;
  private readonly high: SharedQueue;
  private readonly low: SharedQueue;
  private highTicks = 0;
  private lowWaited = 0;

  constructor(memory: Memory, layout: Layout, claimer: Taker) {
    this.memory = memory;
    this.claimer = claimer;
    this.high = new SharedQueue(memory, layout, layout.highQueue());
    this.low = new SharedQueue(memory, layout, layout.lowQueue());
  }

  get inUse(): boolean {
    return this.memory.get(Header.Priorities) !== 0;
  }

  get hasWork(): boolean {
    return this.memory.load(Header.Priorities) !== 0 && this.high.length + this.low.length > 0;
  }

  nextHigh(): TaskId {
    return this.inUse ? this.high.pop(this.claimer) : NULL;
  }

  nextLow(): TaskId {
    return this.inUse ? this.low.pop(this.claimer) : NULL;
  }

  /** On a fairness tick: the task to run, or `NULL` when it is the turn of normal priority. */
  nextInTurn(): TaskId {
    if (!this.inUse) return NULL;
    this.high.rotate();
    this.low.rotate();
    this.lowWaited = this.low.length > 0 ? this.lowWaited + 1 : 0;
    if (this.lowWaited > PATIENCE) {
      this.lowWaited = 0;
      return this.nextLow();
    }
    const task = this.highTicks < PATIENCE ? this.nextHigh() : NULL;
    this.highTicks = task === NULL ? 0 : this.highTicks + 1;
    return task;
  }
}
