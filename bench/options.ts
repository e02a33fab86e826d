import { parseArgs } from 'node:util';
import { choose, refuse } from './choose.js';
import { workloads } from './workloads/index.js';

const peerOf = (contender: string) => contender.split('-')[0];
const allContenders = Object.values(workloads).flatMap(({ contenders }) => Object.keys(contenders));
const peers = Object.fromEntries(allContenders.map((contender) => [peerOf(contender), peerOf(contender)]));

const USAGE = `Usage: npm run bench -- [options]

  -w, --workloads a,b  ${Object.keys(workloads).join(', ')}
  -p, --peers a,b      ${Object.keys(peers).join(', ')}
                       Pilfer and the ideal always run, so "--peers pilfer" runs them alone
  -r, --rounds n       samples of each contender (default: 3)
      --json file      also write the results to this file`;

function parseFlags() {
  try {
    return parseArgs({
      options: {
        workloads: { type: 'string', short: 'w' },
        peers: { type: 'string', short: 'p' },
        rounds: { type: 'string', short: 'r', default: '3' },
        json: { type: 'string' },
        help: { type: 'boolean', short: 'h' },
      },
    }).values;
  } catch (error) {
    return refuse(`${(error as Error).message}\n\n${USAGE}`);
  }
}

export function readOptions() {
  const flags = parseFlags();
  if (flags.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const rounds = Number(flags.rounds);
  if (!Number.isInteger(rounds) || rounds < 1) refuse(`--rounds must be a positive integer, not "${flags.rounds}"`);
  const chosenPeers = flags.peers?.split(',').map((name) => choose('peer', peers, name)) ?? Object.keys(peers);
  const isChosen = (contender: string) => ['pilfer', 'ideal', ...chosenPeers].includes(peerOf(contender));
  const plan = (flags.workloads?.split(',') ?? Object.keys(workloads)).map((name) => {
    const workload = choose('workload', workloads, name);
    return { name, workload, contenders: Object.keys(workload.contenders).filter(isChosen) };
  });
  return { plan, rounds, json: flags.json };
}
