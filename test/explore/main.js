/** Explores more deeply than the test suite does. See docs/verification.md. */

import { parseArgs } from 'node:util';
import { Fault, Search } from './engine/search.js';
import { CONDITIONS, loadScenarios } from './set-up.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    bound: { type: 'string', default: '1' },
    samples: { type: 'string', default: '25' },
    depth: { type: 'string', default: '5' },
    seed: { type: 'string', default: String(Date.now() | 0) },
  },
});
const { bound, samples, depth, seed } = Object.fromEntries(
  Object.entries(values).map(([name, text]) => {
    if (!/^-?\d+$/.test(text)) throw new TypeError(`--${name} must be a whole number`);
    return [name, Number(text)];
  }),
);

const chosen = Object.entries(loadScenarios()).filter(([name]) => positionals.every((word) => name.includes(word)));
if (chosen.length === 0) throw new RangeError(`No scenario's name contains ${positionals.join(' and ')}`);

console.log(`Every schedule of ${bound} departures, and ${samples} of ${depth} from seed ${seed}`);
let runs = 0;
for (const [name, scenario] of chosen) {
  const before = runs;
  for (const [label, conditions] of Object.entries(CONDITIONS)) {
    const search = new Search(scenario, conditions);
    try {
      search.sample(depth, samples, seed);
      search.exhaust(bound);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      console.error(`${name} (${label}): ${error.message}`);
      process.exitCode = 1;
    }
    runs += search.runs;
  }
  console.log(`${String(runs - before).padStart(10)}  ${name}`);
}
console.log(`${String(runs).padStart(10)}  runs in all, ${process.exitCode ? 'with faults' : 'and no fault'}`);
