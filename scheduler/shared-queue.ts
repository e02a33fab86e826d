import { LaneConsumer, LaneProducer, type Taker } from './lane.js';
import { LaneBlock, type Layout } from './layout.js';
import { type Address, type Memory, NULL } from './memory.js';
import type { TaskId } from './task-table.js';

/** The lane through which `thread`, and no other, pushes to a shared queue. */
export function producerFor(memory: Memory, layout: Layout, queue: Address, thread: number): LaneProducer {
  return new LaneProducer(memory, layout, queue + thread * LaneBlock.Words);
}

/**
 * The consuming end of a queue that every thread may push to. Each producer has a lane of its own, so producers never
 * contend, none can block another by dying in mid-push, and each one's tasks come out in the order that they went in.
 */
export class SharedQueue {
  readonly lanes: readonly LaneConsumer[];
  private cursor = 0;

  constructor(memory: Memory, layout: Layout, queue: Address) {
    this.lanes = Array.from(
      { length: layout.threads },
      (_, thread) => new LaneConsumer(memory, queue + thread * LaneBlock.Words),
    );
  }

  get length(): number {
    let length = 0;
    for (let index = 0; index < this.lanes.length; index++) length += this.lanes[index].length;
    return length;
  }

  /** Stays on one lane while it has tasks, which saves looking at the others. */
  pop(taker: Taker): TaskId {
    for (let left = this.lanes.length; left > 0; left--) {
      const task = this.lanes[this.cursor].pop(taker);
      if (task !== NULL) return task;
      this.rotate();
    }
    return NULL;
  }

  /** For a queue's only consumer; see `LaneConsumer.takeBatch`. Returns how many hints it put in `batch`. */
  takeBatch(batch: Int32Array): number {
    let count = 0;
    for (let left = this.lanes.length; left > 0 && count < batch.length; left--) {
      count = this.lanes[this.cursor].takeBatch(batch, count);
      this.rotate();
    }
    return count;
  }

  /** Gives the next lane its turn. */
  rotate(): void {
    this.cursor = this.cursor + 1 === this.lanes.length ? 0 : this.cursor + 1;
  }
}
