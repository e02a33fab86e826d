import type { WaitOptions } from '../cancel/wait.js';
import { isSmallInteger } from '../codec/integers.js';
import { LaggedError } from '../errors.js';
import { checkNumber } from '../validate.js';
import { Conduit, END } from './conduit.js';
import { encodeCopy } from './letter.js';
import { type Attempted, BLOCKED } from './line.js';
import { Reading } from './reading.js';
import { MAX_CAPACITY, ringWords, Word } from './ring.js';
import { Primitive, registerPrimitive } from './state.js';

const ERA_BITS = 30;

/** A ring whose readers each keep their own place, and whose senders push the oldest message out. */
class Feed extends Conduit {
  protected makeRoom(head: number): boolean {
    const next = (head + 1) | 0;
    const era = this.memory.get(Word.Era);
    if (((head - (era << ERA_BITS)) | 0) >= 1 << ERA_BITS) this.memory.store(Word.Era, era + 1);
    this.memory.store(Word.Head, next);
    this.memory.set(Word.KnownHead, next);
    this.ring.discard(head);
    return true;
  }

  /** Returns the function that takes a new subscriber's next value. */
  follow(): () => Attempted<unknown> {
    const { ring } = this;
    let next = this.unwrapped(Word.Tail);
    const checkNotLagging = (index: number) => {
      const head = this.unwrapped(Word.Head);
      if (head <= index) return;
      next = head;
      throw new LaggedError(head - index);
    };
    return () => {
      const index = next;
      if (index === this.unwrapped(Word.Tail)) return this.endsAt(index | 0) ? END : BLOCKED;
      const peeked = ring.peek(ring.slot(index));
      checkNotLagging(index);
      next = index + 1;
      try {
        return ring.open(peeked, 'read');
      } catch (error) {
        // It may have been pushed out of the depot since.
        checkNotLagging(index);
        throw error;
      }
    };
  }

  /** An index without its wrapping, since a subscriber can fall any distance behind. */
  private unwrapped(word: Word.Head | Word.Tail): number {
    const index = this.memory.load(word);
    const era = this.memory.get(Word.Era);
    return era * (1 << ERA_BITS) + ((index - (era << ERA_BITS)) | 0);
  }
}

/** One reader's place in a `Broadcast`. It stays on the thread that subscribed, and needs no closing. */
export class Subscription<T> implements AsyncIterable<T> {
  readonly #reading: Reading<T>;

  /** @internal */
  constructor(reading: Reading<T>) {
    this.#reading = reading;
  }

  /** Like a channel's. After a `LaggedError`, the next call gives the oldest value that is still held. */
  recv(options?: WaitOptions): Promise<T> {
    return this.#reading.recv(options);
  }

  /** Returns nothing where `recv` would wait, and throws where it would reject. */
  tryRecv(): { value: T } | undefined {
    return this.#reading.tryRecv();
  }

  /** For a `for await` that takes a signal. */
  values(options?: WaitOptions): AsyncIterableIterator<T> {
    return this.#reading.values(options);
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<T> {
    return this.values();
  }
}

/**
 * Gives each subscriber, on any thread, its own copy of every value. It holds the last `capacity` values, and never
 * makes a sender wait: a subscriber that falls further behind gets a `LaggedError`.
 *
 * @example
 * const prices = shared(import.meta, () => new Broadcast<number>(256));
 * for await (const price of prices.subscribe()) console.log(price);
 */
export class Broadcast<T = unknown> extends Primitive implements Disposable {
  readonly #feed: Feed;

  constructor(capacity: number) {
    checkNumber('The capacity of a Broadcast', capacity, 1, MAX_CAPACITY, true);
    super('Broadcast', capacity, ringWords(capacity));
    this.#feed = new Feed(this.state, capacity);
  }

  /** Throws `ChannelClosedError` once closed. */
  send(value: T): void {
    if (isSmallInteger(value)) {
      this.#feed.put(value, true);
      return;
    }
    const encoder = encodeCopy(value, 'Broadcast.send: value');
    try {
      this.#feed.put(encoder.message, true);
    } finally {
      encoder.release();
    }
  }

  /** Receives the values that are sent from now on. */
  subscribe(): Subscription<T> {
    return new Subscription(new Reading(this.#feed, this.#feed.follow() as () => T));
  }

  /** Subscribers get the values that are left, and then `error` or `ChannelClosedError`. The first call counts. */
  close(error?: unknown): void {
    this.#feed.close(error);
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

registerPrimitive('Broadcast', Broadcast);
