import { Block, copyBytes, float, floatWords, Head, Tag, wordsFor } from './format.js';
import { integerWord, isSmallInteger } from './integers.js';
import { Refusal } from './refusal.js';

const INITIAL_BYTES = 4096;
/** 2 GiB. */
const MAX_WORDS = 2 ** 29;
/** A scratch buffer that has grown past this is dropped after use. */
const RETAINED_BYTES = 1 << 20;
/** Below this many characters, a loop beats a call into Node. */
const SHORT_STRING = 24;
/** From this many bytes on, a string or buffer skips the scratch buffer and is copied once, to its destination. */
const DEFERRED_BYTES = 1024;
/** V8 answers this without reading a string that it stores as one byte a character. */
const BEYOND_LATIN1 = /[\u0100-\uffff]/;

type Encoding = 'latin1' | 'utf16le';

interface Deferred {
  /** How many scratch words come before it. */
  readonly position: number;
  readonly source: string | Uint8Array;
  readonly encoding: Encoding;
  readonly byteLength: number;
}

function put(target: Block, at: number, source: string | Uint8Array, encoding: Encoding, byteLength: number): void {
  if (typeof source === 'string') target.bytes.write(source, at * 4, byteLength, encoding);
  else copyBytes(source, target.bytes, at * 4);
}

/** Collects a message's words until its size, and so its destination, is known. */
export class Writer {
  private scratch = new Block(new ArrayBuffer(INITIAL_BYTES));
  private words = this.scratch.words;
  private position = 0;
  private deferred: Deferred[] = [];
  private deferredWords = 0;

  /** The size of the message, in words. */
  get length(): number {
    return this.position + this.deferredWords;
  }

  word(value: number): void {
    if (this.position === this.words.length) this.grow(1);
    this.words[this.position++] = value;
  }

  run(values: Int32Array): void {
    if (this.position + values.length > this.words.length) this.grow(values.length);
    const { words, position } = this;
    for (let index = 0; index < values.length; index++) words[position + index] = values[index];
    this.position = position + values.length;
  }

  head(tag: Tag, count: number): void {
    if (count < Head.LongCount) {
      this.word((count << Head.CountShift) | (tag << Head.TagShift));
    } else {
      this.word((Head.LongCount << Head.CountShift) | (tag << Head.TagShift));
      this.word(count);
    }
  }

  number(value: number): void {
    if (isSmallInteger(value)) {
      this.word(integerWord(value));
    } else {
      float[0] = value;
      this.head(Tag.Float, 0);
      this.word(floatWords[0]);
      this.word(floatWords[1]);
    }
  }

  /** Never UTF-8, which would alter lone surrogates. */
  string(value: string): void {
    if (value.length < SHORT_STRING && this.shortLatin1(value)) return;
    const wide = BEYOND_LATIN1.test(value);
    this.head(wide ? Tag.Utf16 : Tag.Latin1, value.length);
    this.blob(value, wide ? 'utf16le' : 'latin1', wide ? value.length * 2 : value.length);
  }

  bytes(value: Uint8Array): void {
    this.blob(value, 'latin1', value.length);
  }

  copyTo(target: Block, start: number): void {
    let at = start;
    let from = 0;
    for (let index = 0; index < this.deferred.length; index++) {
      const { position, source, encoding, byteLength } = this.deferred[index];
      this.copyScratch(from, position, target, at);
      at += position - from;
      put(target, at, source, encoding, byteLength);
      at += wordsFor(byteLength);
      from = position;
    }
    this.copyScratch(from, this.position, target, at);
  }

  reset(): void {
    this.position = 0;
    if (this.deferredWords > 0) {
      this.deferred = [];
      this.deferredWords = 0;
    }
    if (this.words.length * 4 > RETAINED_BYTES) this.use(new Block(new ArrayBuffer(INITIAL_BYTES)));
  }

  private shortLatin1(value: string): boolean {
    const { length } = value;
    const words = 1 + ((length + 3) >> 2);
    if (this.position + words > this.words.length) this.grow(words);
    const { bytes } = this.scratch;
    const start = (this.position + 1) * 4;
    // Zero padding lets the reader recognise a string by its words.
    this.words[this.position + words - 1] = 0;
    for (let index = 0; index < length; index++) {
      const code = value.charCodeAt(index);
      if (code > 0xff) return false;
      bytes[start + index] = code;
    }
    this.head(Tag.Latin1, length);
    this.position += words - 1;
    return true;
  }

  private blob(source: string | Uint8Array, encoding: Encoding, byteLength: number): void {
    const words = wordsFor(byteLength);
    if (byteLength >= DEFERRED_BYTES) {
      this.checkRoom(words);
      this.deferred.push({ position: this.position, source, encoding, byteLength });
      this.deferredWords += words;
      return;
    }
    if (this.position + words > this.words.length) this.grow(words);
    put(this.scratch, this.position, source, encoding, byteLength);
    this.position += words;
  }

  private copyScratch(from: number, to: number, target: Block, at: number): void {
    if (to - from > 64) {
      copyBytes(this.scratch.bytes.subarray(from * 4, to * 4), target.bytes, at * 4);
      return;
    }
    const source = this.words;
    const { words } = target;
    for (let index = from; index < to; index++) words[at + index - from] = source[index];
  }

  private checkRoom(words: number): void {
    if (this.length + words >= MAX_WORDS) throw new Refusal('it takes the copied data to 2 GiB or more');
  }

  private grow(words: number): void {
    this.checkRoom(words);
    const larger = new Block(new ArrayBuffer(Math.min((this.position + words) * 2, MAX_WORDS) * 4));
    larger.words.set(this.words.subarray(0, this.position));
    this.use(larger);
  }

  private use(scratch: Block): void {
    this.scratch = scratch;
    this.words = scratch.words;
  }
}
