import test from 'ava';
import { Search } from './engine/search.js';
import { CONDITIONS, loadScenarios } from './set-up.js';

const DEPTH = 4;
const SAMPLES = 25;
const SEED = 1;

const conditions = Object.entries(CONDITIONS);

// Every scenario is sampled under all the conditions. They take turns at the exhaustive search, which costs more.
for (const [index, [name, scenario]] of Object.entries(loadScenarios()).entries()) {
  test(`no schedule breaks ${name}`, (t) => {
    for (const [turn, [label, condition]] of conditions.entries()) {
      const search = new Search(scenario, condition);
      if (turn === index % conditions.length) t.notThrows(() => search.exhaust(1), label);
      t.notThrows(() => search.sample(DEPTH, SAMPLES, SEED), label);
    }
  });
}
