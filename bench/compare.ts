import type { Summary } from './statistics.js';
import type { Figure } from './workload.js';

export interface Change {
  /** From the earlier median to the later, as a fraction of the earlier. */
  change: number;
  /** The wider of the two ranges, in the same terms. A single sample has none. */
  noise?: number;
  verdict: 'better' | 'worse' | 'changed' | 'within noise' | 'noise unknown';
}

export function compare(better: Figure['better'], earlier: Summary, later: Summary): Change | undefined {
  const base = Math.abs(earlier.median);
  if (base === 0) return undefined;
  const change = (later.median - earlier.median) / base;
  if (Math.min(earlier.values.length, later.values.length) < 2) return { change, verdict: 'noise unknown' };
  const noise = Math.max(earlier.max - earlier.min, later.max - later.min) / base;
  if (Math.abs(change) <= noise) return { change, noise, verdict: 'within noise' };
  if (!better) return { change, noise, verdict: 'changed' };
  return { change, noise, verdict: change > 0 === (better === 'higher') ? 'better' : 'worse' };
}
