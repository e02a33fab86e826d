/**
 * Key lists of plain objects. Programs send the same few again and again, so each side keeps those that it has met:
 * the sender copies ready-made words, and the receiver recognises them and reuses its key strings. A message always
 * spells its keys out, so either cache may be emptied at any time.
 */

import { wordsFor } from './format.js';

/** An object with more keys than this, or longer ones, is taken for a dictionary. */
const MAX_KEYS = 64;
const MAX_SPELLING = 1024;
/** Bounds on the caches; guesses. */
const MAX_SHAPES = 1024;
const MAX_WITH_SAME_FIRST_KEY = 16;

export class Shape {
  readonly keys: readonly string[];
  /** The keys in UTF-8, each ended by a NUL, and padded with spaces to whole words. */
  readonly spelling: Int32Array;
  readonly hash: number;
  /** False if assigning a key could reach `Object.prototype`, as `__proto__` does. */
  readonly assignable: boolean;
  /** The encoder's note of the last message that spelled this shape, and the shape's number there. */
  message: number = -1;
  number = 0;

  constructor(keys: readonly string[]) {
    const text = keys.map((key) => `${key}\0`).join('');
    this.keys = keys;
    this.spelling = new Int32Array(wordsFor(Buffer.byteLength(text)));
    Buffer.from(this.spelling.buffer).fill(' ').write(text);
    this.hash = this.spelling.reduce((hash, word) => (Math.imul(hash, 0x01000193) ^ word ^ (hash >>> 15)) & 0x3fffffff);
    this.assignable = keys.every((key) => !(key in Object.prototype));
  }
}

const byFirstKey = new Map<string, Shape[]>();
const byHash = new Map<number, Shape>();

/** Returns nothing for an object that is better sent as a dictionary. */
export function shapeWithKeys(keys: string[]): Shape | undefined {
  if (keys.length === 0 || keys.length > MAX_KEYS) return undefined;
  const candidates = byFirstKey.get(keys[0]);
  if (candidates !== undefined) {
    for (let index = candidates.length - 1; index >= 0; index--) {
      if (sameKeys(candidates[index].keys, keys)) return candidates[index];
    }
  }
  return learn(keys, candidates ?? []);
}

/** Learning a shape costs as much as sending a dozen objects, so data whose keys never repeat must not pay each time. */
const LEARN_EVERY = 16;
let misses = 0;

function learn(keys: string[], candidates: Shape[]): Shape | undefined {
  if (++misses % LEARN_EVERY !== 0) return undefined;
  if (keys.reduce((length, key) => length + key.length, 0) > MAX_SPELLING) return undefined;
  if (keys.some((key) => key.includes('\0') || !key.isWellFormed())) return undefined;
  if (byFirstKey.size === MAX_SHAPES) byFirstKey.clear();
  const shape = new Shape(keys);
  byFirstKey.set(keys[0], [...candidates.slice(1 - MAX_WITH_SAME_FIRST_KEY), shape]);
  return shape;
}

function sameKeys(a: readonly string[], b: readonly string[]): boolean {
  if (a.length !== b.length) return false;
  for (let index = 1; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

export function shapeSpelled(hash: number, words: Int32Array, start: number, length: number): Shape {
  const known = byHash.get(hash);
  if (known !== undefined && spells(known.spelling, words, start, length)) return known;
  const text = Buffer.from(words.buffer, start * 4, length * 4).toString();
  const keys = text.split('\0').slice(0, -1);
  // By way of an object, because V8 stores properties fastest under strings that have already been keys.
  const shape = new Shape(Object.keys(Object.fromEntries(keys.map((key) => [key, 0]))));
  if (byHash.size === MAX_SHAPES) byHash.clear();
  byHash.set(hash, shape);
  return shape;
}

function spells(spelling: Int32Array, words: Int32Array, start: number, length: number): boolean {
  if (spelling.length !== length) return false;
  for (let index = 0; index < length; index++) if (spelling[index] !== words[start + index]) return false;
  return true;
}
