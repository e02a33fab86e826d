import type { FigureResult, Result } from '../results.js';
import type { Run } from '../run-file.js';
import { plural } from '../text.js';

export interface Entry extends Result {
  run: Run;
  /** The workload, with its Node, machine and number of workers wherever those differ within the report. */
  label: string;
  /** The same without the workers, so it is shared by the points of a scaling curve. */
  series: string;
}

export const unique = <Value>(values: Value[]) => [...new Set(values)];

/** Keeps the last item with each key, in the place of the first. */
export function lastOfEach<Item>(items: Item[], keyOf: (item: Item) => unknown): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(keyOf(item)), item])).values()];
}

/**
 * A later result replaces an earlier one with the same contenders. Their samples are never mixed, since a ratio is fair
 * only between contenders that took turns.
 */
export function entriesOf(runs: Run[], workloads: string[]): Entry[] {
  const all = workloads.flatMap((name) =>
    runs.flatMap((run) =>
      run.results.filter(({ workload }) => workload === name).map((result) => ({ ...result, run })),
    ),
  );
  type Found = (typeof all)[number];
  const wherever = (describe: (found: Found) => string) =>
    unique(all.map(describe)).length > 1 ? (found: Found) => `, ${describe(found)}` : () => '';
  const node = wherever(({ run }) => `Node ${run.node}`);
  const machine = wherever(({ run }) => `${run.cpu}, ${plural(run.cores, 'core')}, ${run.platform}`);
  const workers = wherever((found) => plural(found.workers, 'worker'));
  const entries = all.map((found) => {
    const series = found.workload + node(found) + machine(found);
    return { ...found, series, label: series + workers(found) };
  });
  return lastOfEach(entries, (entry) => [entry.label, contendersOf(entry).sort()]);
}

export function contendersOf({ figures }: Result): string[] {
  return unique(Object.values(figures).flatMap(({ contenders }) => Object.keys(contenders)));
}

/** The figure that stands for a workload: the first with a target, or else the first. A sweep of task sizes has none. */
export function headlineOf({ figures }: Result): [name: string, figure: FigureResult] | undefined {
  const ranked = Object.entries(figures).filter(([, figure]) => figure.better && !figure.taskMicroseconds);
  return ranked.find(([, { verdicts }]) => verdicts.length > 0) ?? ranked.at(0);
}
