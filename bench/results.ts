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

export interface FigureResult extends Omit<Figure, 'targets'> {
  /** `ratio` is how many times as good Pilfer's median is. */
  contenders: Record<string, Summary & { ratio: number }>;
  verdicts: Verdict[];
}

export function evaluate(name: string, figure: Figure, samples: Map<string, Sample[]>): FigureResult {
  const { targets = [], ...definition } = figure;
  const summaryOf = (taken: Sample[] = []) => summarize(taken.map((sample) => sample[name]));
  const ours = summaryOf(samples.get('pilfer')).median;
  const contenders: FigureResult['contenders'] = {};
  for (const [contender, taken] of samples) {
    if (taken[0]?.[name] === undefined) continue;
    const summary = summaryOf(taken);
    contenders[contender] = {
      ...summary,
      ratio: figure.better === 'higher' ? ours / summary.median : summary.median / ours,
    };
  }
  return { ...definition, contenders, verdicts: targets.map((target) => judge(target, contenders)) };
}

function judge(target: Target, contenders: FigureResult['contenders']): Verdict {
  if (!contenders.pilfer) return { target, status: 'not measured' };
  if ('under' in target) {
    const value = contenders.pilfer.median;
    return { target, value, status: value < target.under ? 'met' : 'missed' };
  }
  const [best] = target.versus
    .filter((name) => name in contenders)
    .sort((a, b) => contenders[a].ratio - contenders[b].ratio);
  if (!best) return { target, status: 'not measured' };
  const value = contenders[best].ratio;
  return { target, best, value, status: value >= target.atLeast ? 'met' : 'missed' };
}
