import { decodeValue } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { allocateBytes, Block, type Cargo, NO_CARGO } from '../codec/format.js';
import { commit, describe, type Handle, type Releases, registerHandle } from '../codec/handles.js';
import type { Message } from '../codec/message.js';
import { transfer } from '../codec/transfer.js';
import { needsNoCopy } from '../predicates.js';
import { ANY_WORKER, type Courier } from '../transport/courier.js';

/** Past this, a batch saves nothing more and only takes up memory. A guess. */
const FULL_BYTES = 128 << 10;
const INITIAL_BYTES = 256;

type Description = readonly [slots: unknown[], words?: Int32Array, cargoes?: Map<number, Cargo>];

/**
 * Values that travel in one message, each as if it had been sent alone. An array would not do: its elements would be
 * read only when it was sent, and would still share whatever objects they had in common.
 */
export class Pack implements Handle {
  /** A primitive stands for itself, and `null` for the next record in `block`: a length, then that many words. */
  private readonly slots: unknown[];
  private block: Block | undefined;
  private end: number;
  /** By slot. */
  private cargoes: Map<number, Cargo> | undefined;
  private readonly transfers: object[] = [];
  private readonly movers: Handle[] = [];
  private characters = 0;
  private slotsRead = 0;
  private wordsRead = 0;
  private courier: Courier | undefined = undefined;

  constructor([slots, words, cargoes]: Description = [[]]) {
    this.slots = slots;
    this.block = words && new Block(words.buffer);
    this.end = words?.length ?? 0;
    this.cargoes = cargoes;
  }

  /** For a pack that `courier` will send only once. Large bytes in its first value are then copied just once too. */
  static carriedBy(courier: Courier): Pack {
    const pack = new Pack();
    pack.courier = courier;
    return pack;
  }

  get length(): number {
    return this.slots.length;
  }

  /** Whether sending it takes something away from this thread, which then cannot read it. */
  get moves(): boolean {
    return this.transfers.length + this.movers.length > 0;
  }

  /** Roughly, and not counting primitives of a fixed size. */
  get bytes(): number {
    return this.end * 4 + this.characters;
  }

  get isFull(): boolean {
    return this.bytes >= FULL_BYTES || this.moves;
  }

  /** Snapshots `value`, or throws what `cloneError` explains. */
  add(value: unknown): void {
    if (value === null || !needsNoCopy(value)) {
      this.encode(value);
      return;
    }
    if (typeof value === 'string') this.characters += value.length;
    this.slots.push(value);
  }

  /** The values come out in the order that they went in, once. */
  take(): unknown {
    const slot = this.slotsRead++;
    const value = this.slots[slot];
    if (value !== null) return value;
    const block = this.block as Block;
    const start = this.wordsRead + 1;
    this.wordsRead = start + block.words[start - 1];
    return decodeValue(block, start, this.cargoes?.get(slot) ?? NO_CARGO);
  }

  takeAll(): unknown[] {
    return this.block === undefined ? this.slots : this.slots.map(() => this.take());
  }

  [describe](): readonly [string, Description] {
    const { slots, block, cargoes } = this;
    if (block === undefined) return ['Pack', [slots]];
    return ['Pack', [slots, block.words.subarray(0, this.end), cargoes && transfer(cargoes, this.transfers)]];
  }

  [commit](releases?: Releases): (() => void) | undefined {
    if (this.movers.length === 0) return undefined;
    const cleanups = this.movers.map((handle) => handle[commit]?.(releases));
    return () => {
      for (const cleanup of cleanups) cleanup?.();
    };
  }

  private encode(value: unknown): void {
    const encoder = Encoder.acquire();
    encoder.message.mayAttachBytes = this.length === 0 && this.courier?.isSureTo(ANY_WORKER) === true;
    try {
      encoder.value(value);
      this.append(encoder.message);
    } finally {
      encoder.release();
    }
  }

  private append(message: Message): void {
    const end = this.end + 1 + message.length;
    const block = this.block !== undefined && end <= this.block.words.length ? this.block : this.grow(end);
    block.words[this.end] = message.length;
    message.copyTo(block, this.end + 1);
    this.end = end;
    if (message.movers.length > 0) this.movers.push(...message.movers);
    if (message.hasCargo) {
      this.cargoes ??= new Map();
      this.cargoes.set(this.slots.length, { shared: message.shared, attachments: message.attachments });
      this.transfers.push(...message.transfers);
    }
    this.slots.push(null);
  }

  private grow(words: number): Block {
    const block = new Block(allocateBytes(Math.max(INITIAL_BYTES, words * 4, this.end * 16)).buffer);
    if (this.block !== undefined) block.words.set(this.block.words.subarray(0, this.end));
    this.block = block;
    return block;
  }
}

registerHandle<Description>('Pack', (description) => new Pack(description));
