import type { WaitOptions } from '../cancel/wait.js';
import { type Guard, MAX_PERMITS, Permits } from './permits.js';
import { wordsWithSeats } from './seats.js';
import { Primitive, registerPrimitive } from './state.js';

const READER = 1;
const WRITER = MAX_PERMITS;

/**
 * A lock for many readers or one writer. Readers that come after a waiting writer wait too, so neither side starves.
 *
 * @example
 * const price = await lock.runRead(() => prices[item]);
 * await lock.runWrite(() => prices.set(update));
 */
export class RwLock extends Primitive {
  readonly #permits: Permits;

  constructor() {
    super('RwLock', MAX_PERMITS, wordsWithSeats());
    this.#permits = new Permits(this.state, MAX_PERMITS, { isLock: true });
  }

  /** Whether a thread has ever died with sole access. Those who were waiting then got a `WorkerCrashedError`. */
  get poisoned(): boolean {
    return this.#permits.isPoisoned;
  }

  /** Waits for shared access. Release the guard when done. */
  read(options?: WaitOptions): Promise<Guard> {
    return this.#permits.acquire(READER, options);
  }

  /** Waits for sole access. Release the guard when done. */
  write(options?: WaitOptions): Promise<Guard> {
    return this.#permits.acquire(WRITER, options);
  }

  /** Takes shared access if no writer has the lock or is waiting for it. */
  tryRead(): Guard | undefined {
    return this.#permits.tryAcquire(READER);
  }

  /** Takes sole access if nobody has the lock or is waiting for it. */
  tryWrite(): Guard | undefined {
    return this.#permits.tryAcquire(WRITER);
  }

  /** Holds shared access until `body` has finished. */
  runRead<T>(body: () => T, options?: WaitOptions): Promise<Awaited<T>> {
    return this.#permits.run(READER, body, options);
  }

  /** Holds sole access until `body` has finished. */
  runWrite<T>(body: () => T, options?: WaitOptions): Promise<Awaited<T>> {
    return this.#permits.run(WRITER, body, options);
  }
}

registerPrimitive('RwLock', RwLock);
