/** Node, as a simulated thread sees it: its own clock, its own event loop, and no chance. */

import { SimulatedPromise } from './promise.js';
import { current } from './thread.js';

function handle(watch) {
  return { watch, unref: () => handle(watch), ref: () => handle(watch) };
}

const timers = {
  setImmediate: (callback) => handle(current.when(() => true, callback)),
  setTimeout: (callback, ms) => handle(current.after(ms, callback)),
  clearTimeout: (timer) => current.cancel(timer?.watch),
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

export const globals = {
  ...timers,
  performance,
  Promise: SimulatedPromise,
  // Quicker to make and to collect, and only one real thread is involved.
  SharedArrayBuffer: ArrayBuffer,
  process: {
    nextTick: (callback) => current.ticks.push(callback),
    getActiveResourcesInfo: () => ['MessagePort'],
  },
};

export const builtIns = {
  'node:async_hooks': { AsyncResource },
  'node:perf_hooks': { performance },
  'node:timers': timers,
  'node:worker_threads': {
    get threadId() {
      return current.id;
    },
  },
};
