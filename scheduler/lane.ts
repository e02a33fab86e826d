/**
 * An unbounded first-in, first-out ring of hints with one producer. Indices wrap at 32 bits.
 *
 * A full ring is copied to one twice its size and never written again, so a consumer that still reads it sees the
 * right entries. A ring's first word is its capacity.
 */

import { LaneBlock, type Layout, wholeLines } from './layout.js';
import { type Address, type Memory, NULL } from './memory.js';
import { reserve } from './region.js';
import type { TaskId } from './task-table.js';

function slot(ring: Address, capacity: number, index: number): Address {
  return ring + 1 + (index & (capacity - 1));
}

export class LaneProducer {
  private readonly memory: Memory;
  private readonly layout: Layout;
  private readonly block: Address;
  private ring: Address;
  private capacity: number;
  private tail: number;
  /** A head seen earlier. Rereading it only when the ring looks full keeps off the consumers' cache line. */
  private head: number;

  constructor(memory: Memory, layout: Layout, block: Address) {
    this.memory = memory;
    this.layout = layout;
    this.block = block;
    this.ring = memory.load(block + LaneBlock.Ring);
    this.capacity = memory.get(this.ring);
    this.tail = memory.load(block + LaneBlock.Tail);
    this.head = memory.load(block + LaneBlock.Head);
  }

  get length(): number {
    return (this.tail - this.memory.load(this.block + LaneBlock.Head)) | 0;
  }

  /** The task must already be in the state that consumers look for, or they will skip it. */
  push(task: TaskId): void {
    if (((this.tail - this.head) | 0) === this.capacity) this.makeRoom();
    this.memory.set(slot(this.ring, this.capacity, this.tail), task);
    this.tail = (this.tail + 1) | 0;
    this.memory.store(this.block + LaneBlock.Tail, this.tail);
  }

  private makeRoom(): void {
    const { memory } = this;
    this.head = memory.load(this.block + LaneBlock.Head);
    if (((this.tail - this.head) | 0) < this.capacity) return;

    const capacity = this.capacity * 2 || this.layout.queueCapacity;
    const ring = reserve(memory, this.layout.permanent, wholeLines(capacity + 1));
    if (ring === NULL) throw new RangeError('The scheduler has no memory left for its queues');
    memory.set(ring, capacity);
    for (let index = this.head; index !== this.tail; index = (index + 1) | 0) {
      memory.set(slot(ring, capacity, index), memory.get(slot(this.ring, this.capacity, index)));
    }
    memory.store(this.block + LaneBlock.Ring, ring);
    this.ring = ring;
    this.capacity = capacity;
  }
}

/** Decides whether a hint is good and, where consumers compete, takes the task in the same step. */
export interface Taker {
  take(task: TaskId): boolean;
}

export class LaneConsumer {
  private readonly memory: Memory;
  private readonly block: Address;
  /** A tail seen earlier, and the ring that holds every entry before it. */
  private tail = 0;
  private ring: Address = NULL;
  private capacity = 0;
  /** A head seen earlier. Most lanes are empty most of the time, and while the tail is here one read proves it. */
  private head: number;

  constructor(memory: Memory, block: Address) {
    this.memory = memory;
    this.block = block;
    this.head = memory.load(block + LaneBlock.Head);
  }

  /** Entries not yet passed, stale ones included. */
  get length(): number {
    if (this.isStillEmpty) return 0;
    this.head = this.memory.load(this.block + LaneBlock.Head);
    return (this.memory.load(this.block + LaneBlock.Tail) - this.head) | 0;
  }

  /**
   * Returns the oldest task that `taker` accepts. The head passes an entry only after its task is taken, and any
   * consumer may move it, so one that stops in between loses nothing and blocks nobody.
   */
  pop(taker: Taker): TaskId {
    const { memory, block } = this;
    if (this.head === this.tail && this.isStillEmpty) return NULL;
    for (;;) {
      const head = memory.load(block + LaneBlock.Head);
      this.head = head;
      // Unsigned, so that a tail which others have left far behind does not look as if it were ahead.
      if ((this.tail - head - 1) >>> 0 >= this.capacity && !this.catchUp(head)) return NULL;
      const task = memory.get(slot(this.ring, this.capacity, head));
      const taken = taker.take(task);
      memory.compareAndSet(block + LaneBlock.Head, head, (head + 1) | 0);
      if (taken) return task;
    }
  }

  /**
   * For a lane's only consumer. Fills `batch` with hints, from index `count` on, and returns the new
   * count. They are lost if the thread dies before it has dealt with them.
   */
  takeBatch(batch: Int32Array, count: number): number {
    const { memory, block } = this;
    const head = memory.get(block + LaneBlock.Head);
    if (!this.catchUp(head)) return count;
    const taken = Math.min((this.tail - head) | 0, batch.length - count);
    for (let offset = 0; offset < taken; offset++) {
      batch[count + offset] = memory.get(slot(this.ring, this.capacity, head + offset));
    }
    memory.store(block + LaneBlock.Head, head + taken);
    return count + taken;
  }

  private get isStillEmpty(): boolean {
    return this.memory.load(this.block + LaneBlock.Tail) === this.head;
  }

  private catchUp(head: number): boolean {
    this.tail = this.memory.load(this.block + LaneBlock.Tail);
    if (this.tail === head) return false;
    this.ring = this.memory.load(this.block + LaneBlock.Ring);
    this.capacity = this.memory.get(this.ring);
    return true;
  }
}
