/** Node, as a simulated thread sees it: its own clock, its own event loop, and no chance. */

import { SimulatedPromise } from './promise.js';
import { current } from './thread.js';

class Timeout {
  constructor(callback, ms) {
    Object.assign(this, { callback, ms }).refresh();
  }

  refresh() {
    current.cancel(this.watch);
    this.watch = current.after(this.ms, this.callback);
    return this;
  }

  unref() {
    return this;
  }
}

const timers = {
  setImmediate: (callback) => ({ watch: current.when(() => true, callback) }),
  setTimeout: (callback, ms) => new Timeout(callback, ms),
  clearTimeout: (timer) => current.cancel(timer?.watch),
  clearImmediate: (immediate) => current.cancel(immediate?.watch),
};

const performance = {
  now() {
    current.clock += current.world.conditions.clockStepMs;
    return current.clock;
  },
  nodeTiming: { idleTime: 0 },
  timeOrigin: 0,
};

class AsyncResource {
  runInAsyncScope(fn, self, ...args) {
    return fn.apply(self, args);
  }
}

/** An unshared one is quicker to make and to collect, and only one real thread is involved. */
function newBuffer(bytes) {
  return current === undefined ? new ArrayBuffer(bytes) : current.once(() => new ArrayBuffer(bytes));
}

export const globals = {
  ...timers,
  performance,
  Promise: SimulatedPromise,
  SharedArrayBuffer: newBuffer,
  Math: Object.assign(Object.create(Math), { random: () => 0 }),
  // The real ones would hold every run's objects until the search returned to the event loop.
  WeakRef: class {
    constructor(target) {
      this.deref = () => target;
    }
  },
  FinalizationRegistry: class {
    register() {}
  },
  process: {
    nextTick: (callback) => current.ticks.push(callback),
    getActiveResourcesInfo: () => ['MessagePort'],
  },
};

export const builtIns = {
  'node:async_hooks': { AsyncResource },
  'node:os': { availableParallelism: () => 1 },
  'node:perf_hooks': { performance },
  'node:timers': timers,
  'node:worker_threads': {
    get threadId() {
      return current.id;
    },
  },
};
