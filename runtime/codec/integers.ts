/**
 * The commonest messages of all are a few small integers. These read and write them in place, in the same format as
 * the encoder and decoder, whose setting up would cost more than the work.
 */

export function isSmallInteger(value: unknown): value is number {
  return typeof value === 'number' && (value << 1) >> 1 === value && (value !== 0 || 1 / value > 0);
}

export function integerWord(value: number): number {
  return (value << 1) | 1;
}

/** Returns false, perhaps having written some words, if any value is not a small integer. */
export function writeIntegerList(values: readonly unknown[], words: Int32Array, at: number): boolean {
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (!isSmallInteger(value)) return false;
    words[at + 1 + index] = integerWord(value);
  }
  words[at] = values.length;
  return true;
}

export function readIntegerList(words: Int32Array, at: number): number[] | undefined {
  const values = new Array<number>(words[at]);
  for (let index = 0; index < values.length; index++) {
    const word = words[at + 1 + index];
    if ((word & 1) === 0) return undefined;
    values[index] = word >> 1;
  }
  return values;
}
