/** Mulberry32. Every choice in a run follows from its seed; the threads' timing does not. */
export class Random {
  constructor(seed) {
    this.state = seed | 0;
  }

  /** A whole number from zero up to `limit`, which is left out. */
  below(limit) {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * limit);
  }

  /** Below 2^`bits`, and as likely to be of one order of magnitude as of another. */
  size(bits) {
    return this.below(2 ** this.below(bits + 1));
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  fork() {
    return new Random(this.below(2 ** 32));
  }
}
