import { current } from './thread.js';

/**
 * A promise whose reactions go to the running thread's own microtask queue. One that throws ends the run, since nothing
 * that is explored does so on purpose.
 */
export class SimulatedPromise {
  /** Once it has settled: which of a reaction's two callbacks to call. */
  #outcome;
  #value;
  #reactions = [];

  constructor(executor) {
    let isResolved = false;
    const once = (outcome) => (value) => {
      if (isResolved) return;
      isResolved = true;
      if (outcome === 0 && value instanceof SimulatedPromise) this.#follow(value);
      else this.#settle(outcome, value);
    };
    const reject = once(1);
    try {
      executor(once(0), reject);
    } catch (error) {
      reject(error);
    }
  }

  static resolve(value) {
    return value instanceof SimulatedPromise ? value : new SimulatedPromise((resolve) => resolve(value));
  }

  static reject(reason) {
    return new SimulatedPromise((_, reject) => reject(reason));
  }

  static all(items) {
    const append = (list, item) => list.then((values) => item.then((value) => [...values, value]));
    return items.reduce(append, SimulatedPromise.resolve([]));
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  then(...callbacks) {
    return new SimulatedPromise((...settlers) => {
      const react = () => {
        const callback = callbacks[this.#outcome];
        if (callback === undefined) return settlers[this.#outcome](this.#value);
        settlers[0](callback(this.#value));
      };
      (this.#outcome === undefined ? this.#reactions : current.microtasks).push(react);
    });
  }

  catch(onRejected) {
    return this.then(undefined, onRejected);
  }

  #follow(other) {
    other.then(this.#settle.bind(this, 0), this.#settle.bind(this, 1));
  }

  #settle(outcome, value) {
    this.#outcome = outcome;
    this.#value = value;
    for (const react of this.#reactions) current.microtasks.push(react);
  }
}
