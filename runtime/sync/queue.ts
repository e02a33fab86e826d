import { throwIfCancelled, type WaitOptions } from '../cancel/wait.js';
import { isSmallInteger } from '../codec/integers.js';
import { unsendable } from '../codec/refusal.js';
import { transfer } from '../codec/transfer.js';
import { ready } from './budget.js';
import { Conduit, END } from './conduit.js';
import { type Content, encode, Letter } from './letter.js';
import { type Attempted, BLOCKED, Line, Waiter } from './line.js';
import { Word } from './ring.js';

/** Encoding spends a value's `transfer` mark, which a send that did not happen must leave for the next try. */
function restoreMark(value: unknown, transfers: readonly object[]): void {
  if (transfers.length > 0) transfer(value as object, transfers);
}

class Sender extends Waiter<undefined> {
  constructor(
    private readonly queue: Queue,
    private readonly value: unknown,
    private readonly content: number | Letter,
  ) {
    super(queue.senders);
  }

  protected attempt(): Attempted<undefined> {
    const { queue, content } = this;
    if (!queue.mayHaveRoom()) return BLOCKED;
    try {
      if (typeof content !== 'number') content.checkMovers();
    } catch (error) {
      throw unsendable(error, 'Channel.send: value');
    }
    return queue.put(content, queue.isInsisting) ? undefined : BLOCKED;
  }

  protected override onLeave(succeeded: boolean): void {
    if (!succeeded && typeof this.content !== 'number') restoreMark(this.value, this.content.sealed.transfers);
  }
}

/**
 * A ring whose messages each go to one reader, and whose senders wait for room. Each thread serves its own waiters in
 * order. Between threads there is none, lest a message wait for a busy thread while another is idle.
 */
export class Queue extends Conduit {
  readonly senders = new Line(this.roomBell);
  /** Set while `trySend` lets the waiting senders go first, since only lack of room may stop them then. */
  isInsisting = false;
  /** The indices as this thread last saw them. A claim fails if the head has moved, and the tail only ever grows. */
  private head = 0;
  private tail = 0;

  /** The tail is read first, so that a ring which looks full really was. */
  get size(): number {
    const tail = this.memory.load(Word.Tail);
    return Math.max(0, (tail - this.memory.load(Word.Head)) | 0);
  }

  /** Unlike `put`, this takes no lock, so waiting senders cannot keep waking each other. */
  mayHaveRoom(): boolean {
    return this.size < this.capacity || this.isClosed;
  }

  send(value: unknown, options: WaitOptions | undefined): Promise<void> {
    try {
      throwIfCancelled(options);
      if (isSmallInteger(value)) return this.sendContent(value, value, options);
      const encoder = encode(value, 'Channel.send: value');
      try {
        return this.sendContent(value, encoder.message, options);
      } finally {
        encoder.release();
      }
    } catch (error) {
      return Promise.reject(error);
    }
  }

  trySend(value: unknown): boolean {
    this.isInsisting = true;
    const isClear = this.senders.isClear();
    this.isInsisting = false;
    if (!isClear || !this.mayHaveRoom()) return false;
    if (isSmallInteger(value)) return this.put(value, true);
    const encoder = encode(value, 'Channel.trySend: value');
    try {
      if (this.put(encoder.message, true)) return true;
      restoreMark(value, encoder.message.transfers);
      return false;
    } finally {
      encoder.release();
    }
  }

  take(): Attempted<unknown> {
    const { memory, ring } = this;
    for (;;) {
      if (this.head === this.tail) {
        this.head = memory.load(Word.Head);
        this.tail = memory.load(Word.Tail);
        if (this.head === this.tail) return this.endsAt(this.head) ? END : BLOCKED;
      }
      const { head } = this;
      const peeked = ring.peek(ring.slot(head));
      const isClaimed = memory.compareAndSet(Word.Head, head, (head + 1) | 0);
      this.head = isClaimed ? (head + 1) | 0 : this.tail;
      if (!isClaimed) continue;
      try {
        return ring.open(peeked, 'collect');
      } finally {
        this.roomBell.ring();
      }
    }
  }

  protected makeRoom(): boolean {
    return false;
  }

  private sendContent(value: unknown, content: Exclude<Content, Letter>, options?: WaitOptions): Promise<void> {
    if (this.senders.isClear() && this.put(content, false)) return ready(undefined);
    return new Sender(this, value, typeof content === 'number' ? content : new Letter(content)).wait(options);
  }
}
