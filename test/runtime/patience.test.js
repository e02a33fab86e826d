import test from 'ava';
import { Patience } from '../../dist/runtime/patience.js';
import { times } from './helpers.js';

const spinsIn = (patience, waits, paysOff) =>
  times(waits, () => patience.allowsSpin() && (patience.record(paysOff) || true)).filter(Boolean).length;

test('spins that keep failing become rare, but never stop', (t) => {
  const patience = new Patience();
  spinsIn(patience, 1000, false);
  t.is(spinsIn(patience, 1280, false), 10);
});

test('one spin that pays off restores them all', (t) => {
  const patience = new Patience();
  spinsIn(patience, 1000, false);
  while (!patience.allowsSpin());
  patience.record(true);
  t.is(spinsIn(patience, 100, true), 100);
});
