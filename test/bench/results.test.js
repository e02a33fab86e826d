import test from 'ava';
import { compare } from '../../dist/bench/compare.js';
import { percentilesOf } from '../../dist/bench/percentiles.js';
import { summarize } from '../../dist/bench/statistics.js';
import { times } from '../runtime/helpers.js';
import { resultOf } from './helpers.js';

const judged = (target, values, workers) =>
  resultOf('w', values, { time: { unit: 'ms', better: 'lower', targets: [target] } }, workers).figures.time.verdicts[0];

test('a target is judged against the best of the contenders that it names', (t) => {
  const values = { pilfer: [10], slow: [100], fast: [15], unnamed: [1] };
  t.like(judged({ versus: ['slow', 'fast'], atLeast: 2 }, values), { best: 'fast', value: 1.5, status: 'missed' });
  t.like(judged({ versus: ['slow', 'absent'], atLeast: 2 }, values), { best: 'slow', status: 'met' });
  t.like(judged({ versus: ['absent'], atLeast: 2 }, values), { status: 'not measured' });
  t.like(judged({ versus: ['slow'], atLeast: 2 }, { slow: [1] }), { status: 'not measured' });
});

test('a scaling target grows with the workers', (t) => {
  const target = { versus: ['one'], atLeast: 0.9, perWorker: true };
  t.is(judged(target, { pilfer: [10], one: [20] }, 2).status, 'met');
  t.is(judged(target, { pilfer: [10], one: [20] }, 4).status, 'missed');
});

test('counts and zeros get no ratio', (t) => {
  const { steals } = resultOf('w', { pilfer: [1], peer: [2] }, { steals: { unit: 'tasks' } }).figures;
  t.is(steals.contenders.peer.ratio, undefined);
  t.is(resultOf('w', { pilfer: [0], peer: [2] }).figures.time.contenders.peer.ratio, undefined);
});

test('a change counts only when it is larger than the spread of both runs', (t) => {
  const verdict = (better, earlier, later) => compare(better, summarize(earlier), summarize(later)).verdict;
  t.is(verdict('lower', [99, 100, 101], [79, 80, 81]), 'better');
  t.is(verdict('higher', [99, 100, 101], [79, 80, 81]), 'worse');
  t.is(verdict(undefined, [99, 100, 101], [79, 80, 81]), 'changed');
  t.is(verdict('lower', [75, 100, 101], [79, 80, 81]), 'within noise');
  t.is(verdict('lower', [99, 100, 101], [79, 80, 105]), 'within noise');
  t.is(verdict('lower', [100], [79, 80, 81]), 'noise unknown');
});

test('percentiles are by nearest rank', (t) => {
  t.deepEqual(percentilesOf(times(1000, (index) => 1000 - index)), { p50: 500, p90: 900, p99: 990, 'p99.9': 999 });
});
