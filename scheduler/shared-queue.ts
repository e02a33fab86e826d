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

  /** Gives the next lane its turn. */
  rotate(): void {
    this.cursor = this.cursor + 1 === this.lanes.length ? 0 : this.cursor + 1;
  }
}

/** A shared queue with one consumer, and a bell so that finding it empty takes one read, however many lanes it has. */
export class Mailbox extends SharedQueue {
  private readonly memory: Memory;
  private readonly bell: Address;
  /** Starts true: a dead predecessor may have answered the bell and left the mail. */
  private answered = true;

  constructor(memory: Memory, layout: Layout, queue: Address, bell: Address) {
    super(memory, layout, queue);
    this.memory = memory;
    this.bell = bell;
  }

  get mayHaveMail(): boolean {
    return this.answered || this.memory.load(this.bell) !== 0;
  }

  override pop(taker: Taker): TaskId {
    if (!this.answered) {
      if (this.memory.load(this.bell) === 0) return NULL;
      this.memory.store(this.bell, 0);
    }
    const task = super.pop(taker);
    this.answered = task !== NULL;
    return task;
  }
}
