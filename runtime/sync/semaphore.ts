import type { WaitOptions } from '../cancel/wait.js';
import { checkNumber, wrongType } from '../validate.js';
import { type Guard, MAX_PERMITS, Permits } from './permits.js';
import { wordsWithSeats } from './seats.js';
import { Primitive, registerPrimitive } from './state.js';

export interface AcquireOptions extends WaitOptions {
  /** How many to take at once. The default is 1. */
  readonly permits?: number | undefined;
}

/**
 * A fixed number of permits for tasks on any threads. A large request is not starved by small ones that come later.
 *
 * @example
 * const connections = new Semaphore(8);
 * const response = await connections.run(() => fetch(url));
 */
export class Semaphore extends Primitive {
  readonly #permits: Permits;

  constructor(permits: number) {
    checkNumber('The permits of a Semaphore', permits, 1, MAX_PERMITS, true);
    super('Semaphore', permits, wordsWithSeats());
    this.#permits = new Permits(this.state, permits);
  }

  /** How many permits nobody holds at this moment. */
  get available(): number {
    return this.#permits.available;
  }

  /** Waits for permits. Release the guard to give them back. */
  acquire(options?: AcquireOptions): Promise<Guard> {
    try {
      return this.#permits.acquire(this.#count(options), options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Takes permits if they are free and no waiter needs them. */
  tryAcquire(options?: Pick<AcquireOptions, 'permits'>): Guard | undefined {
    return this.#permits.tryAcquire(this.#count(options));
  }

  /** Holds permits until `body` has finished. */
  async run<T>(body: () => T, options?: AcquireOptions): Promise<Awaited<T>> {
    return await this.#permits.run(this.#count(options), body, options);
  }

  #count(options: AcquireOptions | undefined): number {
    if (options === undefined) return 1;
    if (typeof options !== 'object' || options === null) {
      throw wrongType('options', 'an object, such as { permits }', options);
    }
    const { permits = 1 } = options;
    checkNumber('options.permits', permits, 1, this.#permits.total, true);
    return permits;
  }
}

registerPrimitive('Semaphore', Semaphore);
