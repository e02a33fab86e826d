import { Buffer } from 'node:buffer';
import { coded } from '../errors.js';
import { Flag } from '../poller/addon.js';
import { receive, SCRATCH_BYTES } from './bytes.js';
import type { Endpoint } from './endpoint.js';
import type { Operation } from './operation.js';

/** A stream's incoming bytes. They stay here until a read is complete, so one that fails or is cancelled loses none. */
export class Inbox implements Operation<Buffer | null> {
  /** Never empty. */
  unread: Buffer | undefined;
  readonly endpoint: Endpoint;
  /** Bytes of its `ArrayBuffer`, directly after `unread`, that are this inbox's to fill. */
  private room = 0;

  constructor(endpoint: Endpoint, unread: Buffer | undefined) {
    this.endpoint = endpoint;
    this.unread = unread;
  }

  /** Whatever there is, or `null` at the end. */
  attempt(): Buffer | null | undefined {
    return this.unread === undefined ? this.receive() : this.take(this.unread.length);
  }

  exactly(count: number): Operation<Buffer> {
    return {
      attempt: () => {
        while (this.length < count) {
          const chunk = this.receive();
          if (chunk === undefined) return undefined;
          if (chunk === null) throw unexpectedEnd(`${this.length} of ${count} bytes`);
          this.append(chunk, count);
        }
        return count === 0 ? Buffer.alloc(0) : this.take(count);
      },
    };
  }

  until(delimiter: Uint8Array, maxBytes: number): Operation<Buffer | null> {
    let searched = 0;
    const sought = delimiter.length === 1 ? delimiter[0] : delimiter;
    return {
      attempt: () => {
        for (;;) {
          const at = this.unread?.indexOf(sought, searched) ?? -1;
          if (at >= 0 && at + delimiter.length <= maxBytes) return this.take(at + delimiter.length);
          if (this.length >= maxBytes) {
            throw coded(RangeError, 'ERR_READ_LIMIT', `No delimiter came within maxBytes (${maxBytes})`);
          }
          searched = Math.max(0, this.length - delimiter.length + 1);
          const chunk = this.receive();
          if (chunk === undefined) return undefined;
          if (chunk !== null) this.append(chunk, maxBytes);
          else if (this.length === 0) return null;
          else throw unexpectedEnd(`${this.length} bytes and no delimiter`);
        }
      },
    };
  }

  private get length(): number {
    return this.unread?.length ?? 0;
  }

  private receive(): Buffer | null | undefined {
    const { endpoint } = this;
    const chunk = endpoint.seemsEmpty ? undefined : receive(endpoint.handle, false);
    if (chunk === undefined) return undefined;
    if (chunk.length === 0) return null;
    endpoint.seemsEmpty = chunk.length < SCRATCH_BYTES && !endpoint.hasEnding;
    return chunk;
  }

  /** Grows by doubling, so time is linear and memory follows what has arrived rather than what was asked for. */
  private append(chunk: Buffer, atMost: number): void {
    const { unread } = this;
    if (unread === undefined) {
      this.unread = chunk;
      return;
    }
    const length = unread.length + chunk.length;
    if (chunk.length <= this.room) {
      this.unread = Buffer.from(unread.buffer, unread.byteOffset, length);
      this.room -= chunk.length;
    } else {
      const store = Buffer.allocUnsafe(Math.max(length, Math.min(2 * length, atMost)));
      store.set(unread);
      this.unread = store.subarray(0, length);
      this.room = store.length - length;
    }
    this.unread.set(chunk, unread.length);
  }

  private take(count: number): Buffer {
    const unread = this.unread as Buffer;
    if (count < unread.length) {
      this.unread = unread.subarray(count);
      return unread.subarray(0, count);
    }
    this.unread = undefined;
    this.room = 0;
    return unread;
  }
}

function unexpectedEnd(after: string): Error {
  return coded(Error, 'ERR_UNEXPECTED_EOF', `The peer ended the stream after ${after}`);
}

/** What `for await` uses. Closing the socket ends the loop. */
export class Chunks implements AsyncIterator<Buffer, undefined>, Operation<IteratorResult<Buffer, undefined>> {
  private readonly inbox: Inbox;

  constructor(inbox: Inbox) {
    this.inbox = inbox;
  }

  next(): Promise<IteratorResult<Buffer, undefined>> {
    return this.inbox.endpoint.run(Flag.Readable, this);
  }

  get ifClosed(): IteratorResult<Buffer, undefined> {
    return { done: true, value: undefined };
  }

  attempt(): IteratorResult<Buffer, undefined> | undefined {
    const value = this.inbox.attempt();
    if (value === undefined) return undefined;
    return value === null ? this.ifClosed : { done: false, value };
  }
}
