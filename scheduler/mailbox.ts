import type { Taker } from './lane.js';
import type { Layout } from './layout.js';
import { type Address, type Memory, NULL } from './memory.js';
import { SharedQueue } from './shared-queue.js';
import type { TaskId } from './task-table.js';

const BATCH = 32;

/**
 * A shared queue with one consumer. A bell makes finding it empty one read, however many lanes there are, and hints
 * come out in batches, so that the consumer seldom touches the lines that producers are writing.
 */
export class Mailbox {
  private readonly memory: Memory;
  private readonly queue: SharedQueue;
  private readonly bell: Address;
  private readonly batch = new Int32Array(BATCH);
  private count = 0;
  private next = 0;
  /** Whether the lanes may hold more. Starts true: a dead predecessor may have answered the bell and left the mail. */
  private hasMore = true;
  /** Keeps the compiler from dropping the reads that fill it. */
  prefetched = 0;

  constructor(memory: Memory, layout: Layout, queue: Address, bell: Address) {
    this.memory = memory;
    this.queue = new SharedQueue(memory, layout, queue);
    this.bell = bell;
  }

  get mayHaveMail(): boolean {
    return this.next < this.count || this.hasMore || this.memory.load(this.bell) !== 0;
  }

  pop(taker: Taker): TaskId {
    while (this.next < this.count || this.refill()) {
      const task = this.batch[this.next++];
      if (taker.take(task)) return task;
    }
    return NULL;
  }

  private refill(): boolean {
    const { memory, batch } = this;
    if (!this.hasMore) {
      if (memory.load(this.bell) === 0) return false;
      memory.store(this.bell, 0);
    }
    this.next = 0;
    this.count = this.queue.takeBatch(batch);
    this.hasMore = this.count === BATCH;
    // Each record was last written on another core. Read back to back, their cache misses overlap.
    let prefetched = 0;
    for (let index = 0; index < this.count; index++) prefetched |= memory.get(batch[index]);
    this.prefetched = prefetched;
    return this.count > 0;
  }
}
