import { type Summary, summarize } from './statistics.js';
import type { Figure, Sample, Target } from './workload.js';

export interface Verdict {
  target: Target;
  /** The best contender of those that the target names. */
  best?: string;
  /** How many times as good as `best` Pilfer is, or its own median for a fixed limit. */
  value?: number;
  status: 'met' | 'missed' | 'not measured';
}

export interface Standing extends Summary {
  /** How many times as good Pilfer's median is, where that means anything. */
  ratio?: number;
}

export interface FigureResult extends Omit<Figure, 'targets'> {
  contenders: Record<string, Standing>;
  verdicts: Verdict[];
}

/** One workload with one number of workers. */
export interface Result {
  workload: string;
  description: string;
  workers: number;
  /** How long it took to measure. */
  seconds: number;
  figures: Record<string, FigureResult>;
  /** Why each contender that has no figures has none. */
  absent: Record<string, string>;
}

/** How many times as good `ours` is as `theirs`. */
export function lead(better: Figure['better'], ours: number, theirs: number): number | undefined {
  const ratio = better === 'higher' ? ours / theirs : theirs / ours;
  return better && ratio > 0 && ratio < Infinity ? ratio : undefined;
}

export function evaluate(name: string, figure: Figure, samples: Map<string, Sample[]>, workers: number): FigureResult {
  const { targets = [], ...definition } = figure;
  const summaryOf = (taken: Sample[] = []) => summarize(taken.map((sample) => sample[name]));
  const ours = summaryOf(samples.get('pilfer')).median;
  const contenders: FigureResult['contenders'] = {};
  for (const [contender, taken] of samples) {
    if (!taken.every((sample) => Number.isFinite(sample[name]))) continue;
    const summary = summaryOf(taken);
    contenders[contender] = { ...summary, ratio: lead(figure.better, ours, summary.median) };
  }
  return { ...definition, contenders, verdicts: targets.map((target) => judge(target, contenders, workers)) };
}

/** The one of `names` that Pilfer leads by least. */
export function bestOf(contenders: FigureResult['contenders'], names: string[]) {
  const ranked = names.flatMap((name) => {
    const ratio = contenders[name]?.ratio;
    return ratio === undefined ? [] : { name, ratio };
  });
  return ranked.sort((a, b) => a.ratio - b.ratio).at(0);
}

function judge(goal: Target, contenders: FigureResult['contenders'], workers: number): Verdict {
  if ('under' in goal) {
    const value = contenders.pilfer?.median;
    if (value === undefined) return { target: goal, status: 'not measured' };
    return { target: goal, value, status: value < goal.under ? 'met' : 'missed' };
  }
  const target = { versus: goal.versus, atLeast: goal.atLeast * (goal.perWorker ? workers : 1) };
  const best = bestOf(contenders, target.versus);
  if (!best) return { target, status: 'not measured' };
  return { target, best: best.name, value: best.ratio, status: best.ratio >= target.atLeast ? 'met' : 'missed' };
}
