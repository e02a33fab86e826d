import test from 'ava';
import * as fc from 'fast-check';
import { binaryTree, COSTS, PRESETS, simulate } from 'pilfer/lab';
import twoChoices from '../../dist/examples/two-choices.js';
import { Caches } from '../../dist/runtime/lab/caches.js';
import { POLICIES } from '../scheduler/policies.js';
import broken from './fixtures/broken.js';

const leaf = { microseconds: 10 };

/** Each task's children are picked from those before it, so subtrees are shared and uneven. */
const programs = fc
  .array(fc.tuple(fc.integer({ min: 0, max: 200 }), fc.array(fc.nat(3), { maxLength: 4 })), {
    minLength: 1,
    maxLength: 14,
    size: 'max',
  })
  .map((nodes) => {
    const tasks = [leaf];
    for (const [microseconds, picks] of nodes) {
      tasks.unshift({ microseconds, children: picks.map((pick) => tasks[pick % tasks.length]) });
    }
    return tasks[0];
  });

test('a result is labelled, and describes the program', (t) => {
  const program = { microseconds: 1, children: [leaf, { microseconds: 2, children: [leaf, leaf] }] };
  t.like(simulate(program), { simulated: true, workers: 1, tasks: 5, work: 33, span: 13, steals: 0 });
});

test('a run is repeated by its seed, and changed by another', (t) => {
  const run = (seed) => simulate(binaryTree(10, 10), { workers: 8, seed });
  t.deepEqual(run(1), run(1));
  t.notDeepEqual(run(1), run(2));
});

test('under any policy, every program ends, and no sooner than its work and its span allow', async (t) => {
  const policies = fc.constantFrom(twoChoices, ...Object.values(POLICIES));
  const property = fc.property(programs, policies, fc.integer({ min: 1, max: 12 }), (program, policy, workers) => {
    const { microseconds, work, span } = simulate(program, { workers, policy });
    return microseconds >= Math.max(work / workers, span);
  });
  await t.notThrowsAsync(fc.assert(property, { seed: 1, numRuns: 100 }));
});

/** The time of one worker shared out, plus two spans, in which each level may have to wake a sleeper. */
function bound(program, levels, workers) {
  const { microseconds, span } = simulate(program);
  return microseconds / workers + 2 * (span + levels * (COSTS.notify + COSTS.wake));
}

test('work stealing keeps within its bound, which workers that do not steal break', (t) => {
  const levels = 12;
  const tree = binaryTree(levels, 100);
  for (const workers of [2, 4, 16, 64, 256]) {
    t.true(simulate(tree, { workers }).microseconds <= bound(tree, levels, workers), `${workers} workers`);
  }
  t.true(simulate(tree, { workers: 4, policy: { steal: 'none' } }).microseconds > bound(tree, levels, 4));
});

test('64 workers are 80% efficient on a tree of 10 µs tasks, even if a cache line is slow to move', (t) => {
  t.true(simulate(binaryTree(17, 10), { workers: 64, costs: { transfer: 0.1 } }).efficiency >= 0.8);
});

test('contention costs a global queue more than it does local ones', (t) => {
  const slowdown = (policy) => {
    const [cheap, dear] = [0, 0.1].map((transfer) =>
      simulate(binaryTree(14, 1), { workers: 8, policy, costs: { transfer } }),
    );
    return dear.microseconds / cheap.microseconds;
  };
  t.true(slowdown('global') > 1.2 * slowdown('default'));
});

test('newest-first keeps far fewer tasks alive than oldest-first', (t) => {
  const peak = (policy) => simulate(binaryTree(13, 1), { policy }).peakLiveTasks;
  t.true(10 * peak('default') < peak(PRESETS.go));
});

test('a line is fetched again only after another thread has written it, and by one thread at a time', (t) => {
  const caches = new Caches(1);
  const [word, sameLine, nextLine] = [12, 27, 28];
  t.is(caches.write(0, word, 0), 1);
  t.is(caches.write(0, word, 10), 10);
  t.deepEqual([caches.read(1, word, 20), caches.read(2, sameLine, 20), caches.read(3, nextLine, 20)], [21, 22, 20]);
  t.is(caches.read(1, word, 30), 30);
  t.is(caches.write(0, word, 40), 41);
  t.is(caches.read(1, word, 35), 36);
});

test('a chain may be deeper than the call stack', (t) => {
  let chain = leaf;
  for (let depth = 1; depth < 30_000; depth++) chain = { ...leaf, children: [chain] };
  t.is(simulate(chain).span, 300_000);
});

test('bad arguments are refused', (t) => {
  const cycle = { microseconds: 1, children: [] };
  cycle.children.push({ microseconds: 1, children: [cycle] });
  const huge = { ...leaf, children: Array(3).fill(binaryTree(23, 1)) };
  for (const [program, options, code, message] of [
    [undefined, {}, 'ERR_INVALID_ARG_TYPE', /task must be an object/],
    [{}, {}, 'ERR_INVALID_ARG_TYPE', /microseconds/],
    [{ ...leaf, children: [{ microseconds: -1 }] }, {}, 'ERR_OUT_OF_RANGE', /microseconds/],
    [cycle, {}, 'ERR_INVALID_ARG_VALUE', /own descendant/],
    [huge, {}, 'ERR_OUT_OF_RANGE', /number of tasks/],
    [leaf, { workers: 257 }, 'ERR_OUT_OF_RANGE', /workers/],
    [leaf, { costs: { atomic: 0 } }, 'ERR_OUT_OF_RANGE', /atomic/],
    [leaf, { policy: new URL('file:///policy.js') }, 'ERR_INVALID_ARG_TYPE', /imported/],
    [leaf, { policy: broken }, 'ERR_INVALID_ARG_VALUE', /sideways/],
  ]) {
    t.throws(() => simulate(program, options), { code, message });
  }
});
