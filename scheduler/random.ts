/** Marsaglia's xorshift, so that a simulated run can be repeated. */
export class Random {
  private state: number;

  /** Each thread gets a sequence of its own from each seed. */
  constructor(seed: number, thread: number) {
    this.state = Math.imul(thread + 1, 0x9e3779b9) ^ Math.imul(seed, 0x85ebca6b) || 1;
  }

  below(bound: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 1) % bound;
  }
}
