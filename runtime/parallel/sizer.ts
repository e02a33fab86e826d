/** All guesses. A batch this long makes the cost of its spawn negligible. */
export const BATCH_MS = 2;
const MAX_SIZE = 2048;
/** Enough that a worker has its next batch while the caller's thread is busy or napping. */
const BATCHES_PER_WORKER = 4;
/** A batch that waits leaves its worker free to start others. */
const WAITING_BATCHES_PER_WORKER = 32;
/** Far fewer than a runtime can hold. */
const MAX_BATCHES = 1 << 14;
/** How much of its weight a measurement keeps when the next one comes. */
const DECAY = 0.875;

/** Decides, from what items have cost so far, how many go in a batch and how many batches are in flight. */
export class Sizer {
  size = 1;
  batches: number;
  private ms = 0;
  private items = 0;
  private isAsync = false;

  constructor(
    private readonly workers: number,
    private readonly concurrency: number | undefined,
    private readonly mayBatch: boolean,
  ) {
    this.batches = Math.min(MAX_BATCHES, concurrency ?? workers * BATCHES_PER_WORKER);
  }

  /** The most items in flight. */
  get window(): number {
    return Math.min(this.concurrency ?? Infinity, this.batches * this.size);
  }

  record(items: number, ms: number, isAsync: boolean): void {
    this.items = this.items * DECAY + items;
    this.ms = this.ms * DECAY + ms;
    this.isAsync ||= isAsync;
    const fitting = Math.min(MAX_SIZE, (BATCH_MS * this.items) / this.ms);
    this.size = Math.max(1, Math.floor(Math.min(fitting, this.largest)));
    if (this.concurrency !== undefined) return;
    // Quick items that cannot be batched make up for it in numbers.
    const isWide = this.isAsync || (!this.mayBatch && fitting > 1);
    this.batches = this.workers * (isWide ? WAITING_BATCHES_PER_WORKER : BATCHES_PER_WORKER);
  }

  /** For when the items have turned slow, and the past misleads. */
  forget(): void {
    this.items = 0;
    this.ms = 0;
  }

  private get largest(): number {
    if (!this.mayBatch) return 1;
    if (this.concurrency === undefined) return Infinity;
    // A batch runs its items in turn, but a caller who asks for so many waits at once must get them.
    return this.isAsync ? 1 : this.concurrency / (this.workers * BATCHES_PER_WORKER);
  }
}
