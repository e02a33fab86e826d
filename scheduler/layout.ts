/**
 * Where everything the scheduler shares lives. Offsets are in words, and words with different writers sit on
 * different cache lines.
 *
 *     header | one block per thread | lanes | task records | permanent space
 *
 * Workers are threads 0 to `workers - 1`, the spare among them last. Then comes the host, which created the runtime.
 */

import type { Address } from './memory.js';

export const enum CacheLine {
  Words = 16,
  /** glibc puts a large allocation 16 bytes into a page, so its lines start at this word. Harmless elsewhere. */
  First = 12,
}

export const enum Header {
  /** Set while whoever publishes a task must wake a worker. Written by any thread. */
  Alarm = CacheLine.First,
  /** Words handed out from the task records and from the permanent space. Written by any thread. */
  RecordsUsed = Alarm + CacheLine.Words,
  PermanentUsed,
  /**
   * Set for good by the first spawn with a priority. Until then nobody looks at those queues. Every worker reads it for
   * every task, so it must not share a line with the counts above.
   */
  Priorities = RecordsUsed + CacheLine.Words,
  /** The worker that attends to I/O, plus one, or zero. Written by the worker that takes or yields the role. */
  Attendant,
  End = Priorities + CacheLine.Words,
}

export const enum ThreadBlock {
  /** A parking `Status`. Written by the thread and its wakers. */
  Status = 0,
  /** Doorbells: set by a sender after it pushes to the queue, cleared by the thread before it looks. */
  ResultsBell,
  PinnedBell,
  /** The local queue's bounds. Written by the owner alone. */
  Top = CacheLine.Words,
  Bottom,
  /** The last task that the worker began to put in a shared queue, in case it dies before that has the hint. */
  InHand,
  /** The local queue's ring. The owner fills a slot, and a thief clears the one that it stole from. */
  Slots = Top + CacheLine.Words,
}

export const enum LaneBlock {
  /** Written by consumers. */
  Head = 0,
  /** Written by the producer. */
  Tail = CacheLine.Words,
  Ring,
  Words = Tail + CacheLine.Words,
}

export const enum TaskRecord {
  /** The state word; see `TaskTable`. */
  State = 0,
  /** The thread that owns the record, and the record's number on that thread. Written by the owner. */
  Owner,
  /** The worker that the task is pinned to, or else its priority; see `TaskTable`. Written by the owner. */
  Route,
  /** Opaque to the scheduler. Written by the spawner before it queues the task, then by the claimant. */
  Body,
  Words = CacheLine.Words,
}

export interface Dimensions {
  readonly workers: number;
  /** Whether to leave room for one more worker, which may never start. */
  readonly hasSpare?: boolean;
  /** Slots in each local queue, and in a lane's first ring. A power of two, at least 2. */
  readonly queueCapacity: number;
  /** The most tasks that can be unsettled at once. */
  readonly maxTasks: number;
}

/** A range of words, handed out from the front and never returned. */
export interface Region {
  readonly start: Address;
  readonly words: number;
  /** The address of the count of words handed out. */
  readonly used: Address;
}

/** A guess at the worst case: every task in each of four lanes, whose outgrown rings are never freed. */
const PERMANENT_WORDS_PER_TASK = 8;

export function wholeLines(words: number): number {
  return Math.ceil(words / CacheLine.Words) * CacheLine.Words;
}

export class Layout {
  /** With the spare, and without it. */
  readonly workers: number;
  readonly regulars: number;
  readonly threads: number;
  readonly host: number;
  readonly queueCapacity: number;
  readonly records: Region;
  readonly permanent: Region;
  /** The first word after the scheduler's. */
  readonly end: Address;
  private readonly threadWords: number;
  private readonly lanes: Address;

  constructor({ workers: regulars, hasSpare = false, queueCapacity, maxTasks }: Dimensions) {
    const workers = regulars + Number(hasSpare);
    this.workers = workers;
    this.regulars = regulars;
    this.threads = workers + 1;
    this.host = workers;
    this.queueCapacity = queueCapacity;
    this.threadWords = wholeLines(ThreadBlock.Slots + queueCapacity);
    this.lanes = this.thread(this.threads);

    const records = this.pinnedQueue(workers);
    const lanes = (records - this.lanes) / LaneBlock.Words;
    this.records = { start: records, words: maxTasks * TaskRecord.Words, used: Header.RecordsUsed };
    this.permanent = {
      start: records + this.records.words,
      words: wholeLines(maxTasks * PERMANENT_WORDS_PER_TASK) + lanes * 2 * wholeLines(queueCapacity + 1),
      used: Header.PermanentUsed,
    };
    this.end = this.permanent.start + this.permanent.words;
  }

  thread(thread: number): Address {
    return Header.End + thread * this.threadWords;
  }

  globalQueue(): Address {
    return this.queue(0);
  }

  shelf(): Address {
    return this.queue(1);
  }

  highQueue(): Address {
    return this.queue(2);
  }

  lowQueue(): Address {
    return this.queue(3);
  }

  readyQueue(): Address {
    return this.queue(4);
  }

  resultQueue(thread: number): Address {
    return this.queue(5 + thread);
  }

  pinnedQueue(worker: number): Address {
    return this.queue(5 + this.threads + worker);
  }

  /** A shared queue is one lane for each thread that may push to it. */
  private queue(index: number): Address {
    return this.lanes + index * this.threads * LaneBlock.Words;
  }
}
