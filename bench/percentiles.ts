import { percentile } from './statistics.js';
import type { Figure, Sample, Target } from './workload.js';

const PERCENTILES = [50, 90, 99, 99.9] as const;

type Name = `p${(typeof PERCENTILES)[number]}`;

/** The figures `p50` to `p99.9`, which the report draws as one curve for each contender. */
export function percentileFigures(unit: string, targets: { [N in Name]?: Target[] } = {}): Record<string, Figure> {
  const figure = (percentile: number, name: Name): Figure => ({
    unit,
    better: 'lower',
    percentile,
    targets: targets[name],
  });
  return Object.fromEntries(PERCENTILES.map((percent) => [`p${percent}`, figure(percent, `p${percent}`)]));
}

/** A sample's values for `percentileFigures`. */
export function percentilesOf(latencies: number[]): Sample {
  return Object.fromEntries(PERCENTILES.map((percent) => [`p${percent}`, percentile(latencies, percent)]));
}
