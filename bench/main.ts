import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { stepsFor } from './calibration.js';
import { readOptions } from './options.js';
import { formatFigure } from './report.js';
import { evaluate, type FigureResult } from './results.js';
import { runRounds } from './rounds.js';
import { WORKERS } from './settings.js';

const { plan, rounds, json } = readOptions();

const run = {
  version: 1,
  date: new Date().toISOString(),
  node: process.version,
  platform: `${process.platform}-${process.arch}`,
  cpu: cpus()[0]?.model ?? 'unknown CPU',
  cores: availableParallelism(),
  workers: WORKERS,
  rounds,
  stepsPerMs: stepsFor(1),
  workloads: {} as Record<string, { figures: Record<string, FigureResult>; absent: Record<string, string> }>,
};

// Saving early finds a bad path before any time is spent, and saving often keeps what an interrupted run measured.
function save(): void {
  if (json) writeFileSync(json, `${JSON.stringify(run, null, 2)}\n`);
}

save();
console.log(`Node ${run.node}, ${run.cpu}, ${run.cores} cores, ${WORKERS} workers, rounds: ${rounds}`);
const missed = new Set<string>();
for (const { name, workload, contenders } of plan) {
  const { samples, absent } = runRounds(name, contenders, rounds);
  const figures: Record<string, FigureResult> = {};
  console.log(`\n${name}: ${workload.description}`);
  for (const [contender, reason] of Object.entries(absent)) console.log(`  skipped ${contender}: ${reason}`);
  for (const [figure, definition] of Object.entries(workload.figures)) {
    figures[figure] = evaluate(figure, definition, samples);
    console.log(formatFigure(figure, figures[figure]));
    if (figures[figure].verdicts.some(({ status }) => status === 'missed')) missed.add(name);
  }
  run.workloads[name] = { figures, absent };
  save();
}
if (missed.size > 0) console.log(`\nTargets missed in: ${[...missed].join(', ')}`);
