import { SHIELDED } from './cancel/wait.js';
import { estateOf, THIS_THREAD } from './roll.js';
import { type Guard, Permits } from './sync/permits.js';
import { wordsWithSeats } from './sync/seats.js';
import { Primitive, registerPrimitive } from './sync/state.js';
import { strands } from './tasks/settings.js';
import { thisWorker } from './this-worker.js';

/**
 * Tasks of one strand run one at a time, in the order that they were spawned, on any worker.
 *
 * @example
 * const append = appendEntry.with({ strand: new Strand() });
 * await Promise.all(entries.map((entry) => spawn(append, entry)));
 */
export class Strand extends Primitive {
  readonly #permits: Permits;

  constructor() {
    super('Strand', 1, wordsWithSeats());
    const holder = thisWorker.current === undefined ? THIS_THREAD : estateOf(THIS_THREAD);
    this.#permits = new Permits(this.state, 1, { holder });
    strands.add(this);
  }

  /** @internal */
  enter(): Promise<Guard> {
    return this.#permits.acquire(1, SHIELDED);
  }
}

registerPrimitive('Strand', Strand);
