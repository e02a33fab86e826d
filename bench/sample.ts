// Takes one sample and prints it as JSON. To profile one: node --cpu-prof dist/bench/sample.js noop pilfer
import { choose } from './choose.js';
import { workloads } from './workloads/index.js';

const [workload, contender = 'pilfer'] = process.argv.slice(2);
const { contenders } = choose('workload', workloads, workload);
const outcome = await choose('contender', contenders, contender)();
// Exiting stops the pools. Poolifier's own `destroy` sometimes never settles.
process.stdout.write(`${JSON.stringify(outcome)}\n`, () => process.exit());
