/**
 * The end of the arena, where threads leave what they observe. It is addressed in floats, and like the rest of the arena
 * costs memory only where it is touched.
 *
 *     one block per worker | trace rings | one sample per task record
 */

import { type Layout, TaskRecord } from '../../scheduler/layout.js';
import type { Address } from '../../scheduler/memory.js';
import type { TaskId } from '../../scheduler/task-table.js';

/** Bits of `Global.Observed`. While either is set, workers follow every task through its callbacks. */
export const enum Observed {
  Traced = 1,
  ForStalls = 2,
}

export const enum Buckets {
  PerDoubling = 8,
  /** From 2⁻¹⁴ ms, which is 61 ns, to about six days. */
  FirstPower = -14,
  Count = 43 * PerDoubling,
}

export const enum HistogramField {
  Sum,
  Max,
  Counts = 8,
  Floats = Counts + Buckets.Count,
}

/** An event in a `Ring`. */
export const enum Field {
  Kind,
  At,
  /** The function's address in the `Catalog`, or a worker. */
  Subject,
  /** The task's number on its worker, or a count of tasks. */
  Number,
  /** When the task was spawned, or the stall began. */
  Since,
  Spawner,
  Floats,
}

export const enum RingBlock {
  /** A word: how many events have been written. */
  Head,
  Events = 8,
}

/** Written by the spawner, and meaningful only while the record is flagged `Sampled`. */
export const enum Sample {
  SpawnedAt,
  Weight,
  Floats,
}

export const STALL_EVENTS = 256;
/** Shared out among the workers: 48 MiB. */
const TRACE_EVENTS = 2 ** 20;

/** Written by the worker, or by the host once it is dead. */
export const enum PerWorker {
  /** The function whose code is running, or zero, and since when its task has held the worker. */
  Holder,
  HeldSince,
  QueueWait = 8,
  RunTime = QueueWait + HistogramField.Floats,
  Stalls = RunTime + HistogramField.Floats,
  Floats = Stalls + RingBlock.Events + STALL_EVENTS * Field.Floats,
}

export class ObserveLayout {
  /** How many events each worker's trace ring holds. A power of two. */
  readonly traceEvents: number;
  /** The first word after these. */
  readonly end: Address;
  private readonly start: number;
  private readonly rings: number;
  private readonly samples: number;

  constructor(
    private readonly layout: Layout,
    start: Address,
  ) {
    this.traceEvents = 2 ** Math.floor(Math.log2(TRACE_EVENTS / layout.workers));
    this.start = start / 2;
    this.rings = this.of(layout.workers, PerWorker.Holder);
    this.samples = this.traceRing(layout.workers);
    this.end = 2 * this.sample(layout.records.start + layout.records.words, Sample.SpawnedAt);
  }

  of(worker: number, field: PerWorker): number {
    return this.start + worker * PerWorker.Floats + field;
  }

  traceRing(worker: number): number {
    return this.rings + worker * (RingBlock.Events + this.traceEvents * Field.Floats);
  }

  sample(task: TaskId, field: Sample): number {
    return this.samples + ((task - this.layout.records.start) / TaskRecord.Words) * Sample.Floats + field;
  }
}
