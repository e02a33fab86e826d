/**
 * The messages of a channel or a broadcast.
 *
 *     header | bells | senders' words | tail | head | slots | spill
 *
 * A slot holds a small integer itself, or points into the spill ring, or says that the message is at the depot.
 *
 * Senders take turns under a lock that names its holder, and publish with one store to `Tail`. Readers take no lock:
 * they copy a message out, and then learn from `Head` whether it was still there. So a thread that dies or stalls never
 * leaves half a message behind, and never holds up a reader.
 */

import { CacheLine } from '../../scheduler/layout.js';
import type { Address, Memory } from '../../scheduler/memory.js';
import { decodeValue } from '../codec/decoder.js';
import { Block, copyBytes, NO_CARGO } from '../codec/format.js';
import { integerWord } from '../codec/integers.js';
import { depot } from './depot/client.js';
import { type Content, Letter, needsDepot, unseal } from './letter.js';
import { Header, type State } from './state.js';

export const MAX_CAPACITY = 2 ** 24;

export const enum Word {
  MessageBell = Header.Words,
  RoomBell,
  Ending,
  Sender = CacheLine.Words,
  /** Where the next message goes in the spill ring. Like the indices, it only ever grows, and wraps at 32 bits. */
  SpillEnd,
  /** The head as a sender last saw it, which saves reading a word that the readers keep writing. */
  KnownHead,
  /** How many messages have been left at the depot, which tells apart even those that were never published. */
  Deposits,
  /** For a broadcast: the head over 2^30, without wrapping. It may be one behind. */
  Era,
  Tail = Sender + CacheLine.Words,
  Head = Tail + CacheLine.Words,
  Slots = Head + CacheLine.Words,
}

const enum Slot {
  /** An integer's word, which is odd; or twice the message's length in the spill ring; or minus twice its deposit. */
  Content,
  SpillStart,
  Words,
}

const MAX_DEPOSITS = 2 ** 29;
/**
 * The spill ring has 4 KiB a slot up to 1 MiB, since it must be zeroed for each channel. A very long one has 64 bytes a
 * slot, up to 64 MiB. Guesses.
 */
const enum Spill {
  UsualPerSlot = 1 << 10,
  UsualWords = 1 << 18,
  LeastPerSlot = 1 << 4,
  MostWords = 1 << 24,
}

/** Up to this many words, a loop beats a call into Node. */
const SHORT_COPY = 64;

/** Where a message is copied before it is claimed. */
let scratch: Block | undefined;

/** A power of two, so that indices can wrap. */
function slotsFor(capacity: number): number {
  return 2 ** (32 - Math.clz32(capacity - 1));
}

function spillFor(capacity: number): number {
  const slots = slotsFor(capacity);
  const usual = Math.min(slots * Spill.UsualPerSlot, Spill.UsualWords);
  return Math.max(usual, Math.min(slots * Spill.LeastPerSlot, Spill.MostWords));
}

/** One more slot, after the others, is for the error that the ring is closed with. */
export function ringWords(capacity: number): number {
  return Word.Slots + (slotsFor(capacity) + 1) * Slot.Words + spillFor(capacity);
}

export class Ring {
  private readonly memory: Memory;
  private readonly block: Block;
  private readonly slotMask: number;
  private readonly spill: Address;
  private readonly spillWords: number;
  readonly lastSlot: Address;

  constructor(
    private readonly state: State,
    capacity: number,
  ) {
    this.memory = state.memory;
    this.block = new Block(state.memory.buffer);
    this.slotMask = slotsFor(capacity) - 1;
    this.lastSlot = Word.Slots + slotsFor(capacity) * Slot.Words;
    this.spill = this.lastSlot + Slot.Words;
    this.spillWords = spillFor(capacity);
  }

  slot(index: number): Address {
    return Word.Slots + (index & this.slotMask) * Slot.Words;
  }

  /** Call with the senders' lock held. If it throws, nothing has changed. */
  write(slot: Address, index: number, content: Content): void {
    const { memory } = this;
    memory.set(slot + Slot.SpillStart, memory.get(Word.SpillEnd));
    if (typeof content === 'number') {
      memory.set(slot + Slot.Content, integerWord(content));
    } else if (needsDepot(content) || !this.writeToSpill(slot, index, content)) {
      const deposit = (memory.get(Word.Deposits) % MAX_DEPOSITS) + 1;
      memory.set(Word.Deposits, deposit);
      depot().deposit(this.state, deposit, (content instanceof Letter ? content : new Letter(content)).sealed);
      memory.set(slot + Slot.Content, -deposit << 1);
    }
  }

  /** Copies a message out, for `open`. The copy is sound only if the head has not passed it by the time this returns. */
  peek(slot: Address): number {
    const content = this.memory.get(slot + Slot.Content);
    if ((content & 1) === 0 && content > 0) this.copyOut(slot, content >> 1);
    return content;
  }

  /** The value of the last `peek`. `collect` takes it from the depot, if it is there, and `read` leaves it for others. */
  open(peeked: number, how: 'collect' | 'read'): unknown {
    if (peeked & 1) return peeked >> 1;
    if (peeked > 0) return decodeValue(scratch as Block, 0, NO_CARGO);
    return unseal(depot().fetch(how, this.state, -(peeked >> 1)));
  }

  /** Call with the senders' lock held, once the head has passed the message. */
  discard(index: number): void {
    const content = this.memory.get(this.slot(index) + Slot.Content);
    if ((content & 1) === 0 && content < 0) depot().discard(this.state, -(content >> 1));
  }

  private writeToSpill(slot: Address, index: number, content: Exclude<Content, number>): boolean {
    const { memory, spillWords } = this;
    const { length } = content;
    if (length > Math.min(spillWords, Spill.UsualWords)) return false;
    const end = memory.get(Word.SpillEnd);
    const untilWrap = spillWords - (end & (spillWords - 1));
    const start = length <= untilWrap ? end : (end + untilWrap) | 0;
    if (this.overwrites(memory.get(Word.KnownHead), index, start + length)) {
      memory.set(Word.KnownHead, memory.load(Word.Head));
      if (this.overwrites(memory.get(Word.KnownHead), index, start + length)) return false;
    }
    content.copyTo(this.block, this.spill + (start & (spillWords - 1)));
    memory.set(Word.SpillEnd, (start + length) | 0);
    memory.set(slot + Slot.SpillStart, start);
    memory.set(slot + Slot.Content, length << 1);
    return true;
  }

  private overwrites(head: number, tail: number, end: number): boolean {
    return head !== tail && ((end - this.memory.get(this.slot(head) + Slot.SpillStart)) | 0) > this.spillWords;
  }

  private copyOut(slot: Address, length: number): void {
    const { words, bytes } = this.block;
    const start = this.spill + (this.memory.get(slot + Slot.SpillStart) & (this.spillWords - 1));
    if (scratch === undefined || scratch.words.length < length) scratch = new Block(new ArrayBuffer(length * 8));
    const target = scratch.words;
    if (length > SHORT_COPY) copyBytes(bytes.subarray(start * 4, (start + length) * 4), scratch.bytes, 0);
    else for (let index = 0; index < length; index++) target[index] = words[start + index];
  }
}
