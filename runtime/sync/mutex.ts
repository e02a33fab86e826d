import type { WaitOptions } from '../cancel/wait.js';
import { type Guard, Permits } from './permits.js';
import { wordsWithSeats } from './seats.js';
import { Primitive, registerPrimitive } from './state.js';

/**
 * A lock for tasks on any threads, granted in the order that it was asked for. It is not re-entrant.
 *
 * @example
 * const ledger = shared(import.meta, () => new Mutex());
 * await ledger.run(() => appendFile(path, entry));
 */
export class Mutex extends Primitive {
  readonly #permits: Permits;

  constructor() {
    super('Mutex', 1, wordsWithSeats());
    this.#permits = new Permits(this.state, 1, { isLock: true });
  }

  /** Whether a thread has ever died holding the lock. Those who were waiting then got a `WorkerCrashedError`. */
  get poisoned(): boolean {
    return this.#permits.isPoisoned;
  }

  /** Waits for the lock. Release the guard when done. */
  lock(options?: WaitOptions): Promise<Guard> {
    return this.#permits.acquire(1, options);
  }

  /** Takes the lock if it is free and nobody is waiting for it. */
  tryLock(): Guard | undefined {
    return this.#permits.tryAcquire(1);
  }

  /** Holds the lock until `body` has returned or thrown, and any promise from it has settled. */
  run<T>(body: () => T, options?: WaitOptions): Promise<Awaited<T>> {
    return this.#permits.run(1, body, options);
  }
}

registerPrimitive('Mutex', Mutex);
