import { CacheLine, TaskRecord } from '../../scheduler/layout.js';
import { type Address, NULL } from '../../scheduler/memory.js';

/** The runtime's part of a task record. It holds the arguments on the way out, and the result on the way back. */
export const enum Body {
  /** The function's address in the `Catalog`; replaced by an `Outcome`. */
  Job = TaskRecord.Body,
  Outcome = Job,
  /** The address of the task's cancellation cell, if it has one, plus `ContextFlag`s. */
  Context,
  /** A `Place`, or an address in the heap. This and the next two are zero again once the payload has been read. */
  Place,
  /** The key of the payload's parcel. */
  Parcel,
  /** How many keys of loans come before the message. */
  Loans,
  Inline,
  InlineWords = TaskRecord.Words - Inline,
}

/** A cell starts a cache line, and is below 2^28, so these bits say nothing about its address. */
export const enum ContextFlag {
  /** The last argument is a list of `Wrapper`s. */
  Wrapped = 1,
  /** The cell holds this task's own timeout. */
  Timed = 2,
  /** It is timed for the histograms; see `Sampler`. */
  Sampled = 4,
  /** It outlives its spawner. */
  Shielded = 1 << 28,
  /** Its spawner holds a strand for it. */
  Stranded = 1 << 29,
  /** Its spawner has died. Set by the host. */
  Orphaned = 1 << 30,
  All = Wrapped | Timed | Sampled | Shielded | Stranded | Orphaned,
}

export function contextFor(cell: Address): number {
  return cell & ~ContextFlag.All & -CacheLine.Words;
}

export function cellIn(context: number): Address {
  const line = contextFor(context);
  return line === 0 ? NULL : line + CacheLine.First;
}

export const enum Place {
  InParcel = -1,
  Inline = 0,
}

export const enum Outcome {
  Returned,
  Threw,
  /** The payload is the cause. */
  Crashed,
}
