// npm run soak -- [mix | kills | runtimes | limits] [--seed N] [options]; docs/crashes.md lists them.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { limits } from './limits.js';
import { Random } from './random.js';
import { kills, mix, runtimes } from './scenarios.js';

const scenarios = { mix, kills, runtimes, limits };
const NAMES = ['seed', 'workers', 'seconds', 'tasks', 'kills', 'runtimes', 'heap'];
const options = Object.fromEntries(NAMES.map((name) => [name, { type: 'string' }]));
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [name = 'mix'] = positionals;
if (!(name in scenarios)) throw new Error(`The scenarios are ${Object.keys(scenarios).join(', ')}; received ${name}`);
for (const [option, value] of Object.entries(values)) {
  if (!value.split(',').every((part) => Number(part) > 0)) throw new Error(`--${option} must be a positive number`);
}

const seed = values.seed ?? randomInt(1, 2 ** 31);
process.on('exit', (code) => console.log(`${code === 0 ? 'Passed' : 'FAILED'} with --seed ${seed}`));
await scenarios[name](new Random(Number(seed)), values);
