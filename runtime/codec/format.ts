/**
 * The encoded form of a value: a stream of 32-bit words.
 *
 * A word with its low bit set is a 31-bit integer. Any other is a head: a `Tag` and a count, followed by what the tag
 * lists below. Objects are numbered in the order that they are met, for `Seen`.
 */

/** Jobs in a queue outlive their process. Any change to what their words mean needs a new number. */
export const FORMAT_VERSION = 1;

export const enum Tag {
  Undefined,
  Null,
  False,
  True,
  /** Two words. */
  Float,
  /** A string of decimal digits. */
  BigInt,
  /** `count` characters of one or two bytes each, padded to a whole word. */
  Latin1,
  Utf16,
  /** The object numbered `count`. */
  Seen,
  /** A hash, `count` words that spell the keys, then a value for each key. */
  NewShape,
  /** A value for each key of the message's shape numbered `count`. */
  KnownShape,
  /** `count` pairs of key and value. */
  Dictionary,
  /** `count` values. */
  Array,
  /** The length, then `count` pairs of key and value. */
  SparseArray,
  /** `count` pairs of key and value. */
  Map,
  /** `count` values. */
  Set,
  /** A number. */
  Date,
  /** A string. */
  Url,
  /** The class's name, then `count` triples of enumerability, key and value. */
  Error,
  /** `count` bytes, padded to a whole word. */
  ArrayBuffer,
  /** View class number `count`: its offset, its length in bytes, then its buffer. */
  View,
  /** View class number `count`: its length in bytes, then those bytes. */
  ViewOfCopy,
  /** `count` bytes from V8's serializer. */
  Serialized,
  /** Entry `count` of the message's shared buffers, or of its attachments. */
  SharedBuffer,
  Attachment,
  /** The handle's kind, then its description. */
  Handle,
  /** A string that describes an object which could not be sent. */
  StandIn,
}

export const enum Head {
  TagShift = 1,
  TagMask = 31,
  CountShift = 6,
  /** Stands for any count this large or larger; the real one is in the next word. */
  LongCount = 0x3ffffff,
}

/** Anything larger goes by port, in a buffer of its own, which the garbage collector gives back to the system. */
export const LARGE_BYTES = 1 << 20;

/** The views of a buffer that a message is written to or read from. */
export class Block {
  readonly words: Int32Array;
  readonly bytes: Buffer;

  constructor(buffer: ArrayBufferLike) {
    this.words = new Int32Array(buffer);
    this.bytes = Buffer.from(buffer);
  }
}

/** What a message carries beside its words, because only a `MessagePort` can. */
export interface Cargo {
  readonly shared: readonly SharedArrayBuffer[];
  readonly attachments: readonly unknown[];
}

export const NO_CARGO: Cargo = { shared: [], attachments: [] };

/** That of a message from another process, which must not name any of this one's tasks, sockets or locks. */
export const FROM_ELSEWHERE: Cargo = { shared: [], attachments: [] };

/** One float, and the same eight bytes as two words. */
export const float = new Float64Array(1);
export const floatWords = new Int32Array(float.buffer);

export function wordsFor(bytes: number): number {
  return Math.ceil(bytes / 4);
}

/** Uninitialised, and never part of Node's pool. */
export function allocateBytes(length: number): Buffer<ArrayBuffer> {
  return Buffer.allocUnsafeSlow(length);
}

/** `fill` is a plain `memcpy`, where `set` and `copy` move shared memory a word or even a byte at a time. */
export function copyBytes(source: Uint8Array, target: Buffer, offset: number): void {
  if (source.length > 128) target.fill(source, offset, offset + source.length);
  else target.set(source, offset);
}
