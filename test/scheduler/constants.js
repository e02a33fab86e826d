/** The values of the `const enum`s that the tests need, which the compiler leaves no trace of. */

export const Phase = { Free: 0, Queued: 1, Pinned: 2, Claimed: 3, Running: 4, Finished: 5 };
export const Status = { Resting: 3, Dozing: 4, Asleep: 5 };
export const ThreadBlock = { Top: 16, Bottom: 17 };
export const LaneBlock = { Head: 0, Tail: 16, Words: 32 };
export const TaskRecord = { Body: 4 };
export const HeapPages = { Words: 16384 };
