import type { Address, Memory } from '../../scheduler/memory.js';
import { type Arena, Global, REPUTATIONS } from '../arena.js';
import { hash } from '../hash.js';
import type { Definition } from '../tasks/definition.js';

/** A task that keeps its thread for this long is noticed by those behind it. */
export const LONG_MS = 3;

/** Guesses. A good name survives being descheduled, and a function that is long one time in hundreds has a bad one. */
const BEST = 256;
const BAD = -128;
const WORST = -1024;
const PENALTY_PER_MS = 16;

/**
 * What all workers have seen of how long a function runs without a break. It only steers placement, so plain accesses
 * will do, and a lost update costs nothing.
 */
export class Reputation {
  private readonly memory: Memory;
  private readonly address: Address;

  constructor(arena: Arena, { locator }: Definition) {
    const name = 'ordinal' in locator ? locator.fingerprint : locator.exportName;
    this.memory = arena.memory;
    this.address =
      arena.global(Global.Reputations) + ((hash(`${locator.url} ${name} ${locator.adapter}`) >>> 8) % REPUTATIONS);
  }

  /** A function that has never finished is neither this nor long. */
  get isQuick(): boolean {
    return this.memory.get(this.address) > 0;
  }

  get isLong(): boolean {
    return this.memory.get(this.address) < BAD;
  }

  credit(): void {
    const score = this.memory.get(this.address);
    if (score < BEST) this.memory.set(this.address, score + 1);
  }

  debit(ms: number): void {
    this.memory.set(this.address, Math.max(WORST, this.memory.get(this.address) - Math.ceil(ms * PENALTY_PER_MS)));
  }
}
