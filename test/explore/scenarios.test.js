import test from 'ava';
import { Search } from './engine/search.js';
import { CONDITIONS, loadScenarios } from './set-up.js';

const DEPTH = 4;
const SAMPLES = 5;
const SEED = 1;
/** A scenario with more schedules of one departure than this gets a sample of them. */
const MAX_BREADTH = 400;

const conditions = Object.entries(CONDITIONS);

// Every scenario is sampled under all the conditions. They take turns at the thorough search, which costs more.
for (const [index, [name, scenario]] of Object.entries(loadScenarios()).entries()) {
  test.serial(`no schedule breaks ${name}`, (t) => {
    for (const [turn, [label, condition]] of conditions.entries()) {
      const search = new Search(scenario, condition);
      t.notThrows(() => search.sample(DEPTH, SAMPLES, SEED), label);
      if (turn !== index % conditions.length) continue;
      const isSmall = search.run([]).length <= MAX_BREADTH;
      t.notThrows(() => (isSmall ? search.exhaust(1) : search.sample(1, MAX_BREADTH / 4, SEED)), label);
    }
  });
}
