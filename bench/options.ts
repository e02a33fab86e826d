import { Runtime } from 'pilfer';
import { choose, listOf, orRefuse, parseCommand, positiveInteger, refuse } from './choose.js';
import { isPeer, ONE_WORKER, peerOf, underPolicy } from './contenders.js';
import { readRun } from './run-file.js';
import { DEFAULT_POLICY, DEFAULT_WORKERS, runtimeOptions } from './settings.js';
import type { Workload } from './workload.js';
import { QUICK, workloads } from './workloads/index.js';

const allContenders = Object.values(workloads).flatMap(({ contenders }) => Object.keys(contenders));
const peers = Object.fromEntries(allContenders.map((contender) => [peerOf(contender), peerOf(contender)]));

const USAGE = `Usage: npm run bench -- [options]

  -w, --workloads a,b  ${Object.keys(workloads).join(', ')}
      --skip a,b       leave these workloads out
  -p, --peers a,b      ${Object.keys(peers).join(', ')}
                       Pilfer and the ideal always run, so "--peers pilfer" runs them alone
      --tuned          run a peer that has tuned settings only with those
      --policies a,b   also run Pilfer under these policies: presets, modules, or settings like steal=half+order=oldest
      --workers m,n    run everything with each number of workers (default: ${DEFAULT_WORKERS})
  -r, --rounds n       samples of each contender (default: 3)
  -q, --quick          one round, --tuned, of ${QUICK.join(', ')}
      --json file      also write the results to this file, for "npm run bench:report"
      --compare file   show the change from an earlier --json file`;

export interface Step {
  name: string;
  workload: Workload;
  workers: number;
  contenders: string[];
}

export function readOptions() {
  const { values: flags } = parseCommand(USAGE, {
    options: {
      workloads: { type: 'string', short: 'w' },
      skip: { type: 'string' },
      peers: { type: 'string', short: 'p' },
      tuned: { type: 'boolean' },
      policies: { type: 'string', default: DEFAULT_POLICY },
      workers: { type: 'string', default: `${DEFAULT_WORKERS}` },
      rounds: { type: 'string', short: 'r' },
      quick: { type: 'boolean', short: 'q' },
      json: { type: 'string' },
      compare: { type: 'string' },
    },
  });
  const { quick, tuned = quick, json, compare } = flags;
  const rounds = positiveInteger('--rounds', flags.rounds ?? (quick ? '1' : '3'));
  const names = listOf(flags.workloads ?? (quick ? QUICK : Object.keys(workloads)).join());
  const skipped = flags.skip ? listOf(flags.skip).map((name) => choose('workload', workloads, name)) : [];
  const chosenPeers = listOf(flags.peers ?? Object.keys(peers).join()).map((name) => choose('peer', peers, name));
  const policies = listOf(`${DEFAULT_POLICY},${flags.policies}`);
  const workerCounts = listOf(flags.workers).map((count) => positiveInteger('--workers', count));
  // A runtime checks its options at once, and starts no thread until it is used.
  for (const workers of workerCounts)
    for (const policy of policies) orRefuse(() => new Runtime(runtimeOptions(workers, policy)));

  const contendersOf = ({ contenders }: Workload, workers: number) =>
    Object.keys(contenders)
      .filter((name) => !isPeer(name) || chosenPeers.includes(peerOf(name)))
      .filter((name) => !(tuned && `${name}-tuned` in contenders) && !(name === ONE_WORKER && workers === 1))
      .flatMap((name) => (name === 'pilfer' ? policies.map(underPolicy) : name));
  const plan = names.flatMap((name) => {
    const workload = choose('workload', workloads, name);
    if (skipped.includes(workload)) return [];
    return workerCounts.map(
      (workers): Step => ({ name, workload, workers, contenders: contendersOf(workload, workers) }),
    );
  });
  if (plan.length === 0) refuse('--skip leaves nothing to run');
  return { plan, rounds, json, earlier: compare === undefined ? undefined : orRefuse(() => readRun(compare)) };
}
