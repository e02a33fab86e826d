/** What the explorer changes in the built code, what it puts in place of it, and the conditions that it runs under. */

import { Realm } from './engine/realm.js';
import { current } from './engine/thread.js';

function constant(file, name, value) {
  return { file: `dist/${file}`, from: new RegExp(`(const ${name} = )[^;]+`), to: `$1${value}` };
}

/** The compiler writes each use of a `const enum` as its value and its name. */
function member(name, value) {
  return { from: new RegExp(`\\d+ /\\* ${name} \\*/`, 'g'), to: String(value) };
}

/** Only sizes change, so that a handful of tasks fills, spills, grows and reuses everything. */
const TINY = [
  constant('runtime/arena.js', 'MAX_TASKS', 48),
  constant('runtime/arena.js', 'REPUTATIONS', 16),
  constant('runtime/arena.js', 'QUEUE_CAPACITY', 2),
  constant('runtime/host/collector.js', 'BACKLOG_PER_WORKER', 1),
  constant('runtime/observe/layout.js', 'TRACE_EVENTS', 8),
  constant('runtime/pump.js', 'POLLS_PER_CLOCK_READ', 1),
  constant('scheduler/mailbox.js', 'BATCH', 2),
  constant('scheduler/task-pool.js', 'BATCH', 2),
  constant('runtime/sync/conduit.js', 'LOCK_TRIES', 1),
  constant('runtime/sync/seats.js', 'MIN_SEATS', 3),
  { file: 'dist/runtime/roll.js', ...member('Word.Words', 16) },
  member('Spill.UsualPerSlot', 4),
  member('Spill.LeastPerSlot', 4),
  member('PerWorker.Floats', 0),
  member('HeapPages.Count', 16),
  member('HeapPages.Words', 16),
];

/** A channel copies messages without going through the seam. This makes each word of them a step. */
const STEPPED_COPIES = {
  file: 'dist/runtime/sync/ring.js',
  from: 'new Block(state.memory.buffer)',
  to: 'state.memory.asBlock()',
};

class BlindProbe {
  begin() {}
  onSteal() {}
  onPark() {}
  onWake() {}
  onReady() {}
  poll = (poller) => poller.poll();
}

/** What the explored code calls on but does not coordinate through: modules, signals, sockets and ports. */
const STAND_INS = {
  'dist/runtime/cancel/wait.js': {
    throwIfCancelled() {},
    whenCancelled: (options, cancel) => options?.watch?.(cancel),
  },
  'dist/runtime/host/keep-alive.js': { keepAlive() {} },
  'dist/runtime/sync/depot/client.js': { depot: () => current.world.depot },
  'dist/runtime/transport/ballast.js': { weigh: (buffer) => buffer },
  'dist/runtime/net/shared-poller.js': { attachPoller: (...args) => current.world.attachPoller(...args) },
  'dist/runtime/observe/probe.js': { Probe: BlindProbe },
  'dist/runtime/tasks/task-local.js': { isolate: (fn) => fn },
  'dist/runtime/transport/outcome.js': { writeOutcome: (_, payloads, ...args) => payloads.writeOutcome(...args) },
  'dist/runtime/worker/context.js': { Context: class {}, CancellableRun: { of() {} } },
};

/**
 * `origin` is where every queue's indices start. A slow clock lets threads spin before they park, and a fast one brings
 * fairness ticks and turns of the event loop. With one core, a searcher lurks instead of spinning.
 */
export const CONDITIONS = {
  plain: { origin: 0, clockStepMs: 0.05, cpus: 8, lateWrites: false },
  'signed wrap, spinning': { origin: 2 ** 31 - 2, clockStepMs: 0.002, cpus: 8, lateWrites: false },
  'unsigned wrap, one core, late writes': { origin: -2, clockStepMs: 0.002, cpus: 1, lateWrites: true },
  'signed wrap, ticking, late writes': { origin: 2 ** 31 - 1, clockStepMs: 0.4, cpus: 8, lateWrites: true },
};

const FAMILIES = ['tasks', 'heap', 'locks', 'channels'];

/** The scenarios by name, running the built code with `edits` made to it. */
export function loadScenarios(edits = []) {
  const realm = new Realm([...edits, ...TINY, STEPPED_COPIES], STAND_INS);
  const scenarios = FAMILIES.flatMap((family) =>
    Object.entries(realm.load(`test/explore/scenarios/${family}.js`).scenarios),
  );
  return Object.fromEntries(scenarios.map(([name, scenario]) => [name, (world) => scenario(world, realm)]));
}
