import { Memory } from '../../dist/scheduler/memory.js';

const DEATH = Symbol('death');
/** Far more accesses than any test makes, so that a livelock fails instead of hanging. */
const MAX_STEPS = 1e6;

/** One simulated thread's view of memory. It can be stopped just before any access. */
export class SteppedMemory extends Memory {
  #steps = 0;
  #stopAt = -1;
  #onStop;

  /** `waiters` holds the addresses that are being waited on, and is shared by all the threads. */
  constructor(buffer, waiters = new Set()) {
    super(buffer);
    this.waiters = waiters;
  }

  /** Runs `operation`, and `meanwhile` after `step` of its accesses. Returns false if it made too few. */
  pause(step, operation, meanwhile) {
    const stopAt = this.#steps + step;
    this.#stopAt = stopAt;
    this.#onStop = meanwhile;
    try {
      operation();
    } catch (error) {
      if (error !== DEATH) throw error;
    }
    this.#stopAt = -1;
    return this.#steps > stopAt;
  }

  /** Like `pause`, but the operation never goes on. */
  kill(step, operation) {
    return this.pause(step, operation, () => {
      throw DEATH;
    });
  }

  notify(address) {
    this.#step();
    this.waiters.delete(address);
  }

  waitAsync(address, expected) {
    return this.load(address) === expected ? this.waiters.add(address) : undefined;
  }

  #step() {
    if (this.#steps > MAX_STEPS) throw new Error('Livelock');
    if (this.#steps++ === this.#stopAt) this.#onStop();
  }

  static {
    for (const access of ['get', 'set', 'load', 'store', 'exchange', 'add', 'compareAndSet']) {
      SteppedMemory.prototype[access] = function (address, first, second) {
        this.#step();
        return Memory.prototype[access].call(this, address, first, second);
      };
    }
  }
}

/** Calls `attempt` with 0, 1, 2 and so on, until it reports that its operation ran out of steps. */
export function atEveryStep(attempt) {
  let step = 0;
  while (attempt(step)) step++;
  if (step === 0) throw new Error('The operation never touched memory');
}
