/**
 * A worker's run queue: a ring of hints between `Top` (oldest) and `Bottom` (newest).
 *
 * Owner and thieves settle who gets a task on its state word, so unlike a Chase-Lev deque this one has no race of its
 * own. Only the owner moves the bounds, with plain writes, and a push or a pop costs one atomic operation. A thief
 * scans from the top for the first task that it can claim. Indices wrap at 32 bits.
 */

import type { LaneProducer } from './lane.js';
import { type Layout, ThreadBlock } from './layout.js';
import { type Address, type Memory, NULL } from './memory.js';
import { Phase, type TaskId, type TaskTable } from './task-table.js';

abstract class Ring {
  protected readonly memory: Memory;
  protected readonly table: TaskTable;
  protected readonly block: Address;
  protected readonly capacity: number;

  constructor(memory: Memory, layout: Layout, table: TaskTable, worker: number) {
    this.memory = memory;
    this.table = table;
    this.block = layout.thread(worker);
    this.capacity = layout.queueCapacity;
  }

  protected slot(index: number): Address {
    return this.block + ThreadBlock.Slots + (index & (this.capacity - 1));
  }
}

export class LocalQueue extends Ring {
  private readonly worker: number;
  private readonly overflow: LaneProducer;

  constructor(memory: Memory, layout: Layout, table: TaskTable, worker: number, overflow: LaneProducer) {
    super(memory, layout, table, worker);
    this.worker = worker;
    this.overflow = overflow;
  }

  push(task: TaskId): void {
    const { memory, block } = this;
    const bottom = memory.get(block + ThreadBlock.Bottom);
    if (((bottom - memory.get(block + ThreadBlock.Top)) | 0) === this.capacity) this.spillOldestHalf();
    memory.set(this.slot(bottom), task);
    memory.set(block + ThreadBlock.Bottom, bottom + 1);
    // Last, because this store is also the fence that publishes the two above.
    this.table.offer(task);
  }

  claimNewest(): TaskId {
    const { memory, block } = this;
    const top = memory.get(block + ThreadBlock.Top);
    for (let bottom = memory.get(block + ThreadBlock.Bottom); bottom !== top;) {
      bottom = (bottom - 1) | 0;
      const task = memory.get(this.slot(bottom));
      const claimed = task !== NULL && this.table.claim(task, this.worker);
      memory.set(block + ThreadBlock.Bottom, bottom);
      if (claimed) return task;
    }
    return NULL;
  }

  claimOldest(): TaskId {
    const { memory, block } = this;
    const bottom = memory.get(block + ThreadBlock.Bottom);
    for (let top = memory.get(block + ThreadBlock.Top); top !== bottom;) {
      const task = memory.get(this.slot(top));
      const claimed = task !== NULL && this.table.claim(task, this.worker);
      top = (top + 1) | 0;
      memory.set(block + ThreadBlock.Top, top);
      if (claimed) return task;
    }
    return NULL;
  }

  private spillOldestHalf(): void {
    const top = this.memory.get(this.block + ThreadBlock.Top);
    const half = this.capacity >> 1;
    for (let offset = 0; offset < half; offset++) {
      const task = this.memory.get(this.slot(top + offset));
      if (task !== NULL) this.overflow.push(task);
    }
    this.memory.store(this.block + ThreadBlock.Top, top + half);
  }
}

/** Any thread's view of a worker's run queue. */
export class Stealer extends Ring {
  claimOldest(thief: number): TaskId {
    const bottom = this.memory.load(this.block + ThreadBlock.Bottom);
    for (let left = this.span(bottom); left > 0; left--) {
      const slot = this.slot(bottom - left);
      const task = this.memory.get(slot);
      if (task === NULL || !this.table.claim(task, thief)) continue;
      // Safe: the owner cannot queue this record again before the thief has finished with it.
      this.memory.compareAndSet(slot, task, NULL);
      return task;
    }
    return NULL;
  }

  /** Counts claimable tasks, stopping at `limit`. */
  depth(limit: number = this.capacity): number {
    const bottom = this.memory.load(this.block + ThreadBlock.Bottom);
    let depth = 0;
    for (let left = this.span(bottom); left > 0 && depth < limit; left--) {
      const task = this.memory.get(this.slot(bottom - left));
      if (task !== NULL && this.table.phase(task) === Phase.Queued) depth++;
    }
    return depth;
  }

  /** The bounds are read at different moments, but both enclose any task that stays queued meanwhile. */
  private span(bottom: number): number {
    return Math.min((bottom - this.memory.get(this.block + ThreadBlock.Top)) | 0, this.capacity);
  }
}
