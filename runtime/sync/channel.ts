import type { WaitOptions } from '../cancel/wait.js';
import { checkNumber } from '../validate.js';
import { Queue } from './queue.js';
import { Reading } from './reading.js';
import { MAX_CAPACITY, ringWords } from './ring.js';
import { Primitive, registerPrimitive } from './state.js';

/**
 * A bounded queue between any threads, with any number of senders and receivers. Each value goes to one receiver, and
 * travels as a task's argument would.
 *
 * @example
 * const lines = new Channel<string>(64);
 * const reading = spawn(readLines, path, lines); // calls lines.send(line), and lastly lines.close()
 * for await (const line of lines) console.log(line);
 */
export class Channel<T = unknown> extends Primitive implements AsyncIterable<T>, Disposable {
  readonly #queue: Queue;
  readonly #reading: Reading<T>;

  constructor(capacity: number) {
    checkNumber('The capacity of a Channel', capacity, 1, MAX_CAPACITY, true);
    super('Channel', capacity, ringWords(capacity));
    const queue = new Queue(this.state, capacity);
    this.#queue = queue;
    this.#reading = new Reading(queue, () => queue.take() as T);
  }

  /** @internal */
  get reading(): Reading<T> {
    return this.#reading;
  }

  get capacity(): number {
    return this.#queue.capacity;
  }

  /** How many values it holds at this moment. */
  get size(): number {
    return this.#queue.size;
  }

  /** Whether it has been closed. It may still hold values. */
  get closed(): boolean {
    return this.#queue.isClosed;
  }

  /** Copies the value now, and waits for room. If this rejects, nothing was sent and nothing has moved. */
  send(value: T, options?: WaitOptions): Promise<void> {
    return this.#queue.send(value, options);
  }

  /** Returns false if there is no room. Throws `ChannelClosedError` once closed. */
  trySend(value: T): boolean {
    return this.#queue.trySend(value);
  }

  /** Waits for a value. Once closed and drained, rejects with the error given to `close`, or `ChannelClosedError`. */
  recv(options?: WaitOptions): Promise<T> {
    return this.#reading.recv(options);
  }

  /** Returns nothing where `recv` would wait, and throws where it would reject. */
  tryRecv(): { value: T } | undefined {
    return this.#reading.tryRecv();
  }

  /** Refuses further sends, and those that are waiting. Receivers drain it and then get `error`. The first call counts. */
  close(error?: unknown): void {
    this.#queue.close(error);
  }

  /** For a `for await` that takes a signal. Leaving the loop does not close the channel. */
  values(options?: WaitOptions): AsyncIterableIterator<T> {
    return this.#reading.values(options);
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<T> {
    return this.values();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

registerPrimitive('Channel', Channel);
