// The trees of the Unbalanced Tree Search benchmark. A node is a SHA-1 digest, which decides how many children it has.

/** Five big-endian words. */
export type Digest = number[];

export const T1_SEED = 19;
const T1_MEAN_CHILDREN = 4;
const T1_MAX_CHILDREN = 100;
const T1_LOG_OF_MORE = Math.log(1 - 1 / (1 + T1_MEAN_CHILDREN));

export const T3_SEED = 42;
const T3_CHANCE_OF_CHILDREN = 0.124875;
const T3_CHILDREN = 8;

export const rootOf = (seed: number): Digest => sha1([0, 0, 0, 0], seed);
export const childOf = (parent: Digest, index: number): Digest => sha1(parent, index);

const uniform = (node: Digest) => (node[4] & 0x7fff_ffff) / 2 ** 31;

export function geometricChildren(node: Digest): number {
  return Math.min(T1_MAX_CHILDREN, Math.floor(Math.log(1 - uniform(node)) / T1_LOG_OF_MORE));
}

export function binomialChildren(node: Digest): number {
  return uniform(node) < T3_CHANCE_OF_CHILDREN ? T3_CHILDREN : 0;
}

const INITIAL = Int32Array.of(0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476, 0xc3d2_e1f0);
const ROUND = Int32Array.of(0x5a82_7999, 0x6ed9_eba1, 0x8f1b_bcdc, 0xca62_c1d6);
const schedule = new Int32Array(80);

const rotate = (word: number, bits: number) => (word << bits) | (word >>> (32 - bits));

/** SHA-1 of a few words and one more. A call into `node:crypto` costs several times the hash, and would be most of a task. */
function sha1(words: number[], last: number): Digest {
  const w = schedule;
  const { length } = words;
  for (let at = 0; at < 16; at++) w[at] = at < length ? words[at] : 0;
  w[length] = last;
  w[length + 1] = 1 << 31;
  w[15] = 32 * (length + 1);
  for (let at = 16; at < 80; at++) w[at] = rotate(w[at - 3] ^ w[at - 8] ^ w[at - 14] ^ w[at - 16], 1);

  let a = INITIAL[0];
  let b = INITIAL[1];
  let c = INITIAL[2];
  let d = INITIAL[3];
  let e = INITIAL[4];
  for (let stage = 0, at = 0; stage < 4; stage++) {
    for (const end = at + 20; at < end; at++) {
      const mixed = stage === 0 ? d ^ (b & (c ^ d)) : stage === 2 ? (b & c) | (d & (b | c)) : b ^ c ^ d;
      const next = (rotate(a, 5) + mixed + e + ROUND[stage] + w[at]) | 0;
      e = d;
      d = c;
      c = rotate(b, 30);
      b = a;
      a = next;
    }
  }
  return [(INITIAL[0] + a) | 0, (INITIAL[1] + b) | 0, (INITIAL[2] + c) | 0, (INITIAL[3] + d) | 0, (INITIAL[4] + e) | 0];
}
