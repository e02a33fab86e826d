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
  constant('runtime/arena.js', 'QUEUE_CAPACITY', 2),
  constant('runtime/host/collector.js', 'BACKLOG_PER_WORKER', 1),
  constant('runtime/pump.js', 'POLLS_PER_CLOCK_READ', 1),
  constant('scheduler/mailbox.js', 'BATCH', 2),
  constant('scheduler/task-pool.js', 'BATCH', 2),
  member('HeapPages.Count', 16),
  member('HeapPages.Words', 16),
];

/** What the scheduler's loops call on but do not coordinate through: values, modules, cancellation and sockets. */
const STAND_INS = {
  'dist/runtime/net/shared-poller.js': { attachPoller: (...args) => current.world.attachPoller(...args) },
  'dist/runtime/tasks/definition.js': { adapted: (_, fn) => fn },
  'dist/runtime/tasks/task-local.js': { isolate: (fn) => fn },
  'dist/runtime/transport/outcome.js': { writeOutcome: (_, payloads, ...args) => payloads.writeOutcome(...args) },
  'dist/runtime/worker/context.js': { Context: class {} },
  'dist/runtime/worker/modules.js': {},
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

const FAMILIES = ['tasks', 'heap'];

/** The scenarios by name, running the built code with `edits` made to it. */
export function loadScenarios(edits = []) {
  const realm = new Realm([...edits, ...TINY], STAND_INS);
  return Object.assign({}, ...FAMILIES.map((family) => realm.load(`test/explore/scenarios/${family}.js`).scenarios));
}
