import type { Memory } from '../../scheduler/memory.js';
import { throwIfCancelled, type WaitOptions } from '../cancel/wait.js';
import { checkNumber } from '../validate.js';
import { Bell } from './bell.js';
import { ready } from './budget.js';
import { type Attempted, BLOCKED, Line, Waiter } from './line.js';
import { Header, Primitive, registerPrimitive } from './state.js';

const enum Word {
  Bell = Header.Words,
  /** The round, above how many have arrived in it. One word, so that arriving and leaving each take one step. */
  Progress,
  Words,
}

const MAX_PARTIES = 2 ** 20;

export interface BarrierResult {
  /** True for one party of each round: the last to arrive. */
  readonly isLeader: boolean;
}

class Party extends Waiter<BarrierResult> {
  constructor(
    line: Line,
    private readonly memory: Memory,
    private readonly arrivedBits: number,
    private readonly round: number,
  ) {
    super(line);
  }

  protected attempt(): Attempted<BarrierResult> {
    return this.memory.load(Word.Progress) >> this.arrivedBits === this.round ? BLOCKED : { isLeader: false };
  }

  /** A round that another thread has completed has counted this party, so it is too late to cancel. */
  override cancel(reason: unknown): void {
    if (this.withdraw()) super.cancel(reason);
    else this.line.poll();
  }

  private withdraw(): boolean {
    for (;;) {
      const progress = this.memory.load(Word.Progress);
      if (progress >> this.arrivedBits !== this.round) return false;
      if (this.memory.compareAndSet(Word.Progress, progress, progress - 1)) return true;
    }
  }
}

/**
 * Holds tasks back until `parties` of them are waiting, then lets them all go and starts again.
 *
 * @example
 * for (let step = 0; step < steps; step++) {
 *   relax(grid, myRows);
 *   await barrier.wait();
 * }
 */
export class Barrier extends Primitive {
  readonly #parties: number;
  /** As few as will do: a waiter whose thread is busy while the round wraps right around would miss its own. */
  readonly #arrivedBits: number;
  readonly #line: Line;

  constructor(parties: number) {
    checkNumber('The parties of a Barrier', parties, 1, MAX_PARTIES, true);
    super('Barrier', parties, Word.Words);
    this.#parties = parties;
    this.#arrivedBits = 32 - Math.clz32(parties - 1);
    this.#line = new Line(new Bell(this.state, Word.Bell));
  }

  /** A cancelled wait no longer counts towards its round. Once the round is complete, the wait cannot be cancelled. */
  wait(options?: WaitOptions): Promise<BarrierResult> {
    try {
      throwIfCancelled(options);
    } catch (error) {
      return Promise.reject(error);
    }
    const { memory } = this.state;
    const bits = this.#arrivedBits;
    const mask = (1 << bits) - 1;
    for (;;) {
      const progress = memory.load(Word.Progress);
      const isLeader = (progress & mask) === this.#parties - 1;
      const next = (isLeader ? progress | mask : progress) + 1;
      if (!memory.compareAndSet(Word.Progress, progress, next | 0)) continue;
      if (!isLeader) return new Party(this.#line, memory, bits, progress >> bits).wait(options);
      this.#line.bell.ring();
      return ready({ isLeader });
    }
  }
}

registerPrimitive('Barrier', Barrier);
