import { allocateBytes, Block, copyBytes, float, floatWords, Head, wordsFor } from './format.js';

const EMPTY = new Block(new ArrayBuffer(0));

/** Strings of up to two words are mostly tags and names that come again and again, so the latest are kept. */
const RECENT_BITS = 8;
const recent: string[] = new Array(1 << RECENT_BITS).fill('');
const recentWords = new Int32Array(2 << RECENT_BITS);

/** A call into Node costs several times what a short string does. V8 copies a slice as short as these. */
function latin1(bytes: Buffer, at: number, length: number): string {
  if (length > 12 || at + 12 > bytes.length) return bytes.toString('latin1', at, at + length);
  // biome-ignore format: four bytes a line
  return String.fromCharCode(
    bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3],
    bytes[at + 4], bytes[at + 5], bytes[at + 6], bytes[at + 7],
    bytes[at + 8], bytes[at + 9], bytes[at + 10], bytes[at + 11],
  ).slice(0, length);
}

/** Reads what a `Writer` wrote. Nothing that it returns refers to the block. */
export class Reader {
  protected block = EMPTY;
  protected words = EMPTY.words;
  protected position = 0;

  protected open(block: Block, position: number): void {
    this.block = block;
    this.words = block.words;
    this.position = position;
  }

  /** Lets go of the block, which may be large. */
  protected close(): void {
    this.open(EMPTY, 0);
  }

  protected word(): number {
    return this.words[this.position++];
  }

  protected count(head: number): number {
    const count = head >>> Head.CountShift;
    return count === Head.LongCount ? this.word() : count;
  }

  protected float(): number {
    floatWords[0] = this.word();
    floatWords[1] = this.word();
    return float[0];
  }

  protected latin1(length: number): string {
    const { words, position } = this;
    const at = this.skip(length);
    if (length === 0) return '';
    if (length > 8) return latin1(this.block.bytes, at, length);
    const first = words[position];
    const second = length > 4 ? words[position + 1] : 0;
    const slot = Math.imul(first ^ Math.imul(second, 31), 0x9e3779b1) >>> (32 - RECENT_BITS);
    if (recentWords[slot * 2] !== first || recentWords[slot * 2 + 1] !== second || recent[slot].length !== length) {
      recent[slot] = latin1(this.block.bytes, at, length);
      recentWords[slot * 2] = first;
      recentWords[slot * 2 + 1] = second;
    }
    return recent[slot];
  }

  protected utf16(length: number): string {
    const at = this.skip(length * 2);
    return this.block.bytes.toString('utf16le', at, at + length * 2);
  }

  protected bytes(length: number): Buffer<ArrayBuffer> {
    const copy = allocateBytes(length);
    copyBytes(new Uint8Array(this.words.buffer, this.skip(length), length), copy, 0);
    return copy;
  }

  /** Steps over some bytes and returns their offset. */
  private skip(byteLength: number): number {
    const at = this.position * 4;
    this.position += wordsFor(byteLength);
    return at;
  }
}
