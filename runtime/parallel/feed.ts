import { clearImmediate, setImmediate } from 'node:timers';
import { cloneError } from '../codec/refusal.js';
import type { Courier } from '../transport/courier.js';
import type { Batch } from './batch.js';
import { blame } from './blame.js';
import { Pack } from './pack.js';

export type Items<Item> = Iterable<Item> | AsyncIterable<Item>;

interface FeedEvents {
  /** Never called from within `read`. */
  onChange(): void;
  onError(error: unknown): void;
}

/** Reads the input, when asked to, into batches. */
export class Feed {
  /** Batches that are waiting to be spawned. */
  readonly ready: Batch[] = [];
  /** How many items have been read. */
  count = 0;
  /** Whether an asynchronous source has yet to answer. */
  isReading = false;
  isDone = false;
  private readonly isAsync: boolean;
  private readonly iterator: Iterator<unknown> | AsyncIterator<unknown>;
  private items: Pack;
  private stall: NodeJS.Immediate | undefined = undefined;

  constructor(
    source: Items<unknown>,
    private readonly label: string,
    private readonly courier: Courier,
    private readonly events: FeedEvents,
  ) {
    this.items = Pack.carriedBy(courier);
    const asyncIterator = (source as Partial<AsyncIterable<unknown>>)[Symbol.asyncIterator]?.();
    this.isAsync = asyncIterator !== undefined;
    this.iterator = asyncIterator ?? (source as Iterable<unknown>)[Symbol.iterator]();
  }

  /** Reads up to `size` items: now if the source is synchronous, and otherwise as they come. */
  read(size: number): void {
    if (this.isAsync) {
      this.readAsync(this.count + size).then(this.events.onChange, this.events.onError);
      return;
    }
    const iterator = this.iterator as Iterator<unknown>;
    for (const end = this.count + size; this.accept(iterator.next()) && this.count < end;);
    this.flush();
  }

  /** Puts all but the first `done` items of a batch back, in batches of `size`, ahead of the others. */
  handBack({ first, items }: Batch, done: number, size: number): void {
    const values = items.takeAll();
    const batches: Batch[] = [];
    for (let from = done; from < values.length; from += size) {
      const part = new Pack();
      for (const value of values.slice(from, from + size)) part.add(value);
      batches.push({ first: first + from, items: part });
    }
    this.ready.unshift(...batches);
  }

  async close(): Promise<void> {
    if (this.isDone) return;
    this.isDone = true;
    const closed = this.iterator.return?.();
    // A generator's `return` queues behind its pending `next`, which may never settle.
    if (this.isReading) Promise.resolve(closed).catch(() => {});
    else await closed;
  }

  private async readAsync(end: number): Promise<void> {
    this.isReading = true;
    try {
      while (this.accept(await this.iterator.next()) && this.count < end) this.stall ??= setImmediate(this.onStall);
    } finally {
      this.isReading = false;
    }
    this.flush();
  }

  /** The event loop has turned, so the source is waiting for something. The items that it has given need not. */
  private readonly onStall = (): void => {
    this.flush();
    this.events.onChange();
  };

  /** Returns whether the batch can take another. */
  private accept(step: IteratorResult<unknown>): boolean {
    if (step.done) this.isDone = true;
    if (this.isDone) return false;
    try {
      this.items.add(step.value);
    } catch (error) {
      throw blame(cloneError(error, `items[${this.count}]`, this.label), 'itemIndex', this.count);
    }
    this.count++;
    return !this.items.isFull;
  }

  private flush(): void {
    const { items } = this;
    clearImmediate(this.stall);
    this.stall = undefined;
    if (items.length === 0) return;
    this.ready.push({ first: this.count - items.length, items });
    this.items = Pack.carriedBy(this.courier);
  }
}
