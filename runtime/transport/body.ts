import { TaskRecord } from '../../scheduler/layout.js';

/** The runtime's part of a task record. It holds the arguments on the way out, and the result on the way back. */
export const enum Body {
  /** The function's address in the `Catalog`; replaced by an `Outcome`. */
  Job = TaskRecord.Body,
  Outcome = Job,
  /** A `Place`, or an address in the heap. This and the next two are zero again once the payload has been read. */
  Place,
  /** The key of the payload's parcel. */
  Parcel,
  /** How many keys of loans come before the message. */
  Loans,
  Inline,
  InlineWords = TaskRecord.Words - Inline,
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
