import type { Transferable } from 'node:worker_threads';
import { type Address, type Memory, NULL } from '../../scheduler/memory.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { type Arena, HeapPages } from '../arena.js';
import { decodeList, decodeValue } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { Block, type Cargo, LARGE_BYTES, NO_CARGO } from '../codec/format.js';
import { readIntegerList, writeIntegerList } from '../codec/integers.js';
import type { Message } from '../codec/message.js';
import { boundValues } from '../tasks/binding.js';
import { Body, Place } from './body.js';
import type { Courier } from './courier.js';
import { Heap } from './heap.js';
import { Loans } from './loans.js';
import type { Snapshot } from './protocol.js';

/**
 * Heap pages are reused but never given back to the system, so big payloads go by port, as buffers of their own: always
 * above 1 MiB, and above 16 KiB once the first 32 MiB of the heap are taken.
 */
const LARGE_WORDS = LARGE_BYTES / 4;
const MEDIUM_WORDS = (1 << 14) / 4;
const MEDIUM_PAGES = HeapPages.Count / 8;

/** No list begins with it. */
const MARK = -2;

export const NO_KEYS: readonly number[] = [];

export function needsParcel(message: Message): boolean {
  return message.attachments.length > 0 || message.length > LARGE_WORDS;
}

/** Puts an encoded value where a task's record can find it, and reads it back on another thread. */
export class Payloads {
  readonly loans: Loans;
  private readonly memory: Memory;
  private readonly block: Block;
  readonly heap: Heap;
  private readonly courier: Courier;
  private lastRead: TaskId = NULL;

  constructor(arena: Arena, thread: number, courier: Courier) {
    this.memory = arena.memory;
    this.block = arena.block;
    this.heap = new Heap(arena, thread);
    this.loans = new Loans(arena, courier.broker);
    this.courier = courier;
  }

  /** `keys` are loans: of bound arguments, then of the message's shared buffers. Without them, those go by parcel. */
  write(task: TaskId, message: Message, to: number, keys: readonly number[]): void {
    if (message.length <= Body.InlineWords && !message.hasCargo && keys === NO_KEYS) {
      message.copyTo(this.block, task + Body.Inline);
    } else {
      this.writeInParts(task, message, to, keys);
    }
  }

  /** An encoder for a payload that goes to `to`. Release it after `write`. */
  encoderFor(to: number): Encoder {
    const encoder = Encoder.acquire();
    encoder.message.mayAttachBytes = this.courier.isSureTo(to);
    return encoder;
  }

  /** The short cut for arguments that are a few small integers. Returns false if they are not. */
  writeIntegers(task: TaskId, args: readonly unknown[]): boolean {
    return args.length < Body.InlineWords && writeIntegerList(args, this.block.words, task + Body.Inline);
  }

  readArguments(task: TaskId): unknown[] {
    this.lastRead = task;
    if (!this.isInline(task)) return this.readParts(task, decodeList) as unknown[];
    const start = task + Body.Inline;
    return readIntegerList(this.block.words, start) ?? decodeList(this.block, start, NO_CARGO);
  }

  readResult(task: TaskId): unknown {
    if (this.isInline(task)) return decodeValue(this.block, task + Body.Inline, NO_CARGO);
    return this.readParts(task, decodeValue);
  }

  /** The arguments of a task that has not finished, if they are a few small integers and it has left no mark. */
  integersOf(task: TaskId): number[] | undefined {
    const length = this.memory.get(task + Body.Inline);
    return length > 0 && length < Body.InlineWords ? readIntegerList(this.block.words, task + Body.Inline) : undefined;
  }

  /** Leaves a whole number in the record of the task that is starting. A failure keeps it, as an error never fits there. */
  mark(value: number): void {
    const at = this.lastRead + Body.Inline;
    this.memory.set(at + 1, value);
    this.memory.set(at + 2, value / 2 ** 32);
    // Last, or a death in between would have the task's arguments taken for the number.
    this.memory.set(at, MARK);
  }

  markOn(task: TaskId): number | undefined {
    const { memory } = this;
    const at = task + Body.Inline;
    return memory.get(at) === MARK ? (memory.get(at + 1) >>> 0) + memory.get(at + 2) * 2 ** 32 : undefined;
  }

  /** Call before writing arguments that may go elsewhere, so that the record keeps nothing of its last task's. */
  unmark(task: TaskId): void {
    this.memory.set(task + Body.Inline, 0);
  }

  /** Drops a payload unread. */
  discard(task: TaskId): void {
    const parcel = this.takeField(task, Body.Parcel);
    const place = this.takeField(task, Body.Place);
    this.takeField(task, Body.Loans);
    if (parcel !== 0) this.courier.discard(parcel);
    if (place > 0) this.heap.free(place);
  }

  private isInline(task: TaskId): boolean {
    const { memory } = this;
    return (memory.get(task + Body.Place) | memory.get(task + Body.Parcel) | memory.get(task + Body.Loans)) === 0;
  }

  private writeInParts(task: TaskId, message: Message, to: number, keys: readonly number[]): void {
    const { memory } = this;
    const words = keys.length + message.length;
    const place = words <= Body.InlineWords ? Place.Inline : this.allocate(words, to);
    memory.set(task + Body.Place, place);
    memory.set(task + Body.Loans, keys.length);

    let body: ArrayBuffer | undefined;
    if (place === Place.InParcel) {
      body = message.toBuffer(keys.length);
      new Int32Array(body).set(keys);
    } else {
      const start = place === Place.Inline ? task + Body.Inline : place;
      for (let index = 0; index < keys.length; index++) memory.set(start + index, keys[index]);
      message.copyTo(this.block, start + keys.length);
    }

    const shared = keys === NO_KEYS ? message.shared : NO_CARGO.shared;
    const { attachments } = message;
    if (body === undefined && attachments.length === 0 && shared.length === 0) return;
    const transfers = (body === undefined ? message.transfers : [body, ...message.transfers]) as Transferable[];
    memory.set(task + Body.Parcel, this.courier.send(to, { body, shared, attachments, transfers }));
  }

  private allocate(words: number, to: number): Address | Place.InParcel {
    let block =
      words > LARGE_WORDS ? NULL : this.heap.allocate(words, words > MEDIUM_WORDS ? MEDIUM_PAGES : HeapPages.Count);
    // Plain data never waits for the host to start the service thread.
    if (block === NULL && !this.courier.isSureTo(to)) {
      this.courier.broker.summon();
      block = this.heap.allocate(words, HeapPages.Count);
    }
    return block === NULL ? Place.InParcel : block;
  }

  private readParts(task: TaskId, decode: (block: Block, position: number, cargo: Cargo) => unknown): unknown {
    try {
      const place = this.memory.get(task + Body.Place);
      const loans = this.memory.get(task + Body.Loans);
      const key = this.takeField(task, Body.Parcel);
      const parcel = key === 0 ? undefined : this.courier.collect(key);
      const block = parcel?.body === undefined ? this.block : new Block(parcel.body);
      const start = place === Place.InParcel ? 0 : place === Place.Inline ? task + Body.Inline : place;
      if (loans === 0) return decode(block, start, parcel ?? NO_CARGO);

      const bound: unknown[] = [];
      const shared: SharedArrayBuffer[] = [];
      for (let index = 0; index < loans; index++) {
        const item = this.loans.borrow(block.words[start + index]);
        if ('body' in item) bound.push(...boundValues(item as Snapshot));
        else shared.push(item);
      }
      const attachments = parcel?.attachments ?? NO_CARGO.attachments;
      const args = decode(block, start + loans, { shared, attachments }) as unknown[];
      return bound.length === 0 ? args : [...bound, ...args];
    } finally {
      this.discard(task);
    }
  }

  /** Cleared before it is acted on, so that a thread's death can never make another free the same thing twice. */
  private takeField(task: TaskId, field: Body): number {
    const value = this.memory.get(task + field);
    this.memory.set(task + field, 0);
    return value;
  }
}
