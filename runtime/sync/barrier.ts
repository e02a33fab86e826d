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

const ARRIVED_BITS = 20;
const ARRIVED_MASK = 2 ** ARRIVED_BITS - 1;

export interface BarrierResult {
  /** True for one party of each round: the last to arrive. */
  readonly isLeader: boolean;
}

class Party extends Waiter<BarrierResult> {
  constructor(
    line: Line,
    private readonly memory: Memory,
    private readonly round: number,
  ) {
    super(line);
  }

  protected attempt(): Attempted<BarrierResult> {
    return this.memory.load(Word.Progress) >> ARRIVED_BITS === this.round ? BLOCKED : { isLeader: false };
  }

  protected override onLeave(): void {
    for (;;) {
      const progress = this.memory.load(Word.Progress);
      if (progress >> ARRIVED_BITS !== this.round) return;
      if (this.memory.compareAndSet(Word.Progress, progress, progress - 1)) return;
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
  readonly #line: Line;

  constructor(parties: number) {
    checkNumber('The parties of a Barrier', parties, 1, ARRIVED_MASK + 1, true);
    super('Barrier', parties, Word.Words);
    this.#parties = parties;
    this.#line = new Line(new Bell(this.state, Word.Bell));
  }

  /** A cancelled wait no longer counts towards its round. */
  wait(options?: WaitOptions): Promise<BarrierResult> {
    try {
      throwIfCancelled(options);
    } catch (error) {
      return Promise.reject(error);
    }
    const { memory } = this.state;
    for (;;) {
      const progress = memory.load(Word.Progress);
      const isLeader = (progress & ARRIVED_MASK) === this.#parties - 1;
      const next = (isLeader ? progress | ARRIVED_MASK : progress) + 1;
      if (!memory.compareAndSet(Word.Progress, progress, next | 0)) continue;
      if (!isLeader) return new Party(this.#line, memory, progress >> ARRIVED_BITS).wait(options);
      this.#line.bell.ring();
      return ready({ isLeader });
    }
  }
}

registerPrimitive('Barrier', Barrier);
