import { createHash } from 'node:crypto';
import test from 'ava';
import { medianMs, warmUp } from '../../dist/bench/trials.js';
import { N } from '../../dist/bench/workloads/matmul-size.js';
import { matrices, multiply } from '../../dist/bench/workloads/matmul-tasks.js';
import { computeTree } from '../../dist/bench/workloads/task-size-tasks.js';
import { link, pairs, yielder } from '../../dist/bench/workloads/tokio-four-tasks.js';
import { binomialTree, geometricTree, queens } from '../../dist/bench/workloads/tree-tasks.js';
import { runtimeFor, times } from '../runtime/helpers.js';

function hash(bytes, integer) {
  const last = Buffer.alloc(4);
  last.writeUInt32BE(integer);
  return createHash('sha1').update(bytes).update(last).digest();
}

/** Unbalanced Tree Search from its definition, with Node's own SHA-1. */
function countNodes(seed, childrenOf, node = hash(Buffer.alloc(16), seed), depth = 0) {
  const children = childrenOf((node.readUInt32BE(16) & 0x7fff_ffff) / 2 ** 31, depth);
  const below = times(children, (index) => countNodes(seed, childrenOf, hash(node, index), depth + 1));
  return below.reduce((sum, nodes) => sum + nodes, 1);
}

test('the UTS trees are those of the definition', async (t) => {
  const runtime = runtimeFor(t, 2);
  const geometric = (u, depth) => (depth === 5 ? 0 : Math.floor(Math.log(1 - u) / Math.log(0.8)));
  const binomial = (u, depth) => (depth === 0 ? 20 : u < 0.124875 ? 8 : 0);
  t.is(await runtime.spawn(geometricTree, 5), countNodes(19, geometric));
  t.is(await runtime.spawn(binomialTree, 20), countNodes(42, binomial));
});

test('eight queens have 92 solutions', async (t) => {
  t.is(await runtimeFor(t, 2).spawn(queens, 8, []), 92);
});

test('the product by quadrants is the matrix product', async (t) => {
  const { a, b, c } = matrices;
  const size = 64;
  a.set(a.map((_, at) => at % 7));
  b.set(b.map((_, at) => at % 11));
  await runtimeFor(t, 2).spawn(multiply, size, 0, 0, 0);
  const block = (cell) => times(size, (i) => times(size, (j) => cell(i, j)));
  t.deepEqual(
    block((i, j) => c[i * N + j]),
    block((i, j) => times(size, (k) => a[i * N + k] * b[k * N + j]).reduce((sum, term) => sum + term)),
  );
});

test('the other programs run as many tasks as they say', async (t) => {
  const runtime = runtimeFor(t, 2);
  const spawnsAndAnswer = async (...call) => {
    const before = runtime.metrics().spawned;
    const answer = await runtime.spawn(...call);
    return [runtime.metrics().spawned - before, answer];
  };
  t.deepEqual(await spawnsAndAnswer(pairs, 10), [21, 45]);
  t.deepEqual(await spawnsAndAnswer(link, 10, 0), [11, 10]);
  t.deepEqual(await spawnsAndAnswer(yielder), [1, 1000]);
  t.deepEqual(await spawnsAndAnswer(computeTree, 100, 0, 0), [100, 100]);
});

test.serial('a program that outlasts the warm-up time is still warmed up three times', async (t) => {
  let runs = 0;
  performance.now = () => runs * 60_000;
  t.teardown(() => delete performance.now);
  const measure = await warmUp({ size: 1 }, () => async () => ({ answer: ++runs, ms: 60_000 }));
  t.deepEqual(await measure(), [{ answer: 4, ms: 60_000 }]);
});

test('one wrong answer among the trials fails the sample', (t) => {
  const trials = (...answers) => answers.map((answer, ms) => ({ answer, ms }));
  t.is(medianMs({ answer: 7 }, trials(7, 7, 7)), 1);
  t.throws(() => medianMs({ answer: 7 }, trials(7, 8, 7)), { message: 'wrong answer' });
  t.throws(() => medianMs({ answer: 7 }, []), { message: 'wrong answer' });
});
