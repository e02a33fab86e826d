import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Runtime } from 'pilfer';
import { binaryTree, type Costs, PRESETS, type SimulateOptions, simulate } from 'pilfer/lab';
import { choose, listOf, orRefuse, parseCommand, positiveInteger, refuse } from '../choose.js';
import { median } from '../statistics.js';
import { digits, plural } from '../text.js';
import { calibrate } from './calibrate.js';
import { measureTree } from './measure.js';
import { programs } from './programs.js';

const policies: Record<string, SimulateOptions['policy']> = {
  ...PRESETS,
  half: { steal: 'half' },
  oldest: { order: 'oldest' },
  'round-robin': { victim: 'round-robin' },
  'no-stealing': { steal: 'none' },
};

const USAGE = `Usage: npm run lab -- calibrate|check|simulate [options]

  calibrate            measures this machine's costs
  check                sets simulated times beside real ones, on one worker and on two
  simulate             compares policies

      --costs file     where calibrate writes the costs, and the others read them (default: those built in)
      --programs a,b   ${Object.keys(programs).join(', ')} (default: tree)
      --policies a,b   ${Object.keys(policies).join(', ')}, or a module's path
      --workers m,n    (default: 64)
      --transfer µs    another cost for moving a cache line
      --seeds n        how many runs each median is of (default: 3)`;

const { values: flags, positionals } = parseCommand(USAGE, {
  allowPositionals: true,
  options: {
    costs: { type: 'string' },
    programs: { type: 'string', default: 'tree' },
    policies: { type: 'string', default: Object.keys(PRESETS).join() },
    workers: { type: 'string', default: '64' },
    transfer: { type: 'string' },
    seeds: { type: 'string', default: '3' },
  },
});

const COSTS_VERSION = 1;

/** Levels, microseconds a task, and policy. */
const CHECKS = [
  [16, 1, 'default'],
  [13, 10, 'default'],
  [10, 100, 'default'],
  [6, 10, 'default'],
  [13, 10, 'go'],
  [13, 10, 'global'],
] as const;

function readCosts(): Partial<Costs> {
  const { costs: path } = flags;
  if (path === undefined) return {};
  const file = orRefuse(() => JSON.parse(readFileSync(path, 'utf8').trim()));
  if (file?.version !== COSTS_VERSION || !file.costs) refuse(`${path} is not a file that "calibrate --costs" wrote`);
  return file.costs;
}

function printRow(...cells: (string | number)[]): void {
  console.log(cells.map((cell) => (typeof cell === 'number' ? digits(cell) : cell).padStart(13)).join(''));
}

async function policyNamed(name: string): Promise<SimulateOptions['policy']> {
  if (!/\.[cm]?js$/.test(name)) return choose('policy', policies, name);
  return (await import(pathToFileURL(resolve(name)).href)).default;
}

const commands: Record<string, () => Promise<void>> = {
  async calibrate() {
    const costs = await calibrate();
    console.log('Measured, in µs');
    for (const [name, cost] of Object.entries(costs)) printRow(name, cost);
    if (flags.costs === undefined) return;
    writeFileSync(flags.costs, `${JSON.stringify({ version: COSTS_VERSION, costs }, null, 2)}\n`);
  },

  async check() {
    const costs = readCosts();
    printRow('tasks', 'µs each', 'policy', 'workers', 'measured ms', 'simulated ms', 'error %');
    for (const [levels, size, policy] of CHECKS) {
      for (const workers of [1, 2]) {
        await using runtime = new Runtime({ workers, policy });
        const measured = await measureTree(runtime, levels, size);
        const { tasks, microseconds } = simulate(binaryTree(levels, size), { workers, policy, costs });
        const error = (100 * (microseconds / measured - 1)).toFixed(1);
        printRow(`${tasks}`, size, policy, workers, measured / 1000, microseconds / 1000, error);
      }
    }
  },

  async simulate() {
    let costs = readCosts();
    if (flags.transfer !== undefined) costs = { ...costs, transfer: Number(flags.transfer) };
    const seeds = Array.from({ length: positiveInteger('--seeds', flags.seeds) }, (_, seed) => seed);
    console.log(`Simulated, not measured. Medians over ${plural(seeds.length, 'seed')}.`);
    printRow('program', 'policy', 'workers', 'efficiency %', 'steals', 'parks', 'transfers', 'live tasks');
    for (const program of listOf(flags.programs)) {
      const root = choose('program', programs, program);
      for (const name of listOf(flags.policies)) {
        const policy = await policyNamed(name);
        for (const workers of listOf(flags.workers).map((count) => positiveInteger('--workers', count))) {
          const runs = seeds.map((seed) => orRefuse(() => simulate(root, { workers, policy, seed, costs })));
          const [efficiency, ...counts] = (
            ['efficiency', 'steals', 'parks', 'transfers', 'peakLiveTasks'] as const
          ).map((figure) => median(runs.map((run) => run[figure])));
          printRow(program, name, workers, 100 * efficiency, ...counts);
        }
      }
    }
  },
};

await choose('command', commands, positionals.join(' '))();
