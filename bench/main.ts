import { availableParallelism, cpus } from 'node:os';
import { stepsFor } from './calibration.js';
import { orRefuse } from './choose.js';
import { readOptions, type Step } from './options.js';
import { evaluate, type Result } from './results.js';
import { runRounds } from './rounds.js';
import { type Run, VERSION, writeRun } from './run-file.js';
import { describeRun, formatResult } from './text.js';

const { plan, rounds, json, earlier } = readOptions();

const run: Run = {
  version: VERSION,
  date: new Date().toISOString(),
  node: process.version,
  platform: `${process.platform}-${process.arch}`,
  cpu: cpus()[0]?.model ?? 'unknown CPU',
  cores: availableParallelism(),
  rounds,
  stepsPerMs: stepsFor(1),
  results: [],
};

// Saving early finds a bad path before any time is spent, and saving often keeps what an interrupted run measured.
function save(): void {
  if (json !== undefined) orRefuse(() => writeRun(json, run));
}

function measure(step: Step, place: string): Result {
  const { name, workload, workers } = step;
  const start = performance.now();
  const { samples, absent } = runRounds(step, rounds, place);
  const seconds = Math.round((performance.now() - start) / 1000);
  const figures = Object.fromEntries(
    Object.entries(workload.figures).map(([key, figure]) => [key, evaluate(key, figure, samples, workers)]),
  );
  return { workload: name, description: workload.description, workers, seconds, figures, absent };
}

const hasMissed = ({ figures }: Result) =>
  Object.values(figures).some(({ verdicts }) => verdicts.some(({ status }) => status === 'missed'));

save();
console.log(describeRun(run));
if (earlier) console.log(`Earlier: ${describeRun(earlier)}`);
for (const [index, step] of plan.entries()) {
  const result = measure(step, `${index + 1}/${plan.length}`);
  run.results.push(result);
  save();
  console.log(`\n${formatResult(result, earlier)}`);
}
const missed = new Set(run.results.filter(hasMissed).map(({ workload }) => workload));
if (missed.size > 0) console.log(`\nTargets missed in: ${[...missed].join(', ')}`);
