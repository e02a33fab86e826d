import type { Arena } from '../arena.js';
import { Buckets, HistogramField, type PerWorker } from './layout.js';

/** Durations since the runtime started. Under heavy load they are sampled, and every figure is an estimate. */
export interface Histogram {
  count: number;
  meanMs: number;
  /** The upper bound of the percentile's bucket, which is at most 9% too high. */
  p50Ms: number;
  p90Ms: number;
  p99Ms: number;
  maxMs: number;
  /** Those that are not empty, shortest first. Their bounds never change, so two readings can be subtracted. */
  buckets: { upToMs: number; count: number }[];
}

export type Measure = PerWorker.QueueWait | PerWorker.RunTime;

/** Adds a duration that stands for `weight` tasks to a worker's own histogram. */
export function record(arena: Arena, worker: number, measure: Measure, ms: number, weight: number): void {
  const { floats } = arena;
  const start = arena.observe.of(worker, measure);
  const bucket = Math.ceil((Math.log2(ms) - Buckets.FirstPower) * Buckets.PerDoubling);
  floats[start + HistogramField.Sum] += ms * weight;
  if (ms > floats[start + HistogramField.Max]) floats[start + HistogramField.Max] = ms;
  floats[start + HistogramField.Counts + (bucket > 0 ? Math.min(bucket, Buckets.Count - 1) : 0)] += weight;
}

export function emptyHistogram(): Histogram {
  return { count: 0, meanMs: 0, p50Ms: 0, p90Ms: 0, p99Ms: 0, maxMs: 0, buckets: [] };
}

/** The sum of all the workers'. */
export function readHistogram(arena: Arena, measure: Measure): Histogram {
  const totals = new Float64Array(HistogramField.Floats);
  let maxMs = 0;
  for (let worker = 0; worker < arena.layout.workers; worker++) {
    const start = arena.observe.of(worker, measure);
    for (let field = 0; field < totals.length; field++) totals[field] += arena.floats[start + field];
    maxMs = Math.max(maxMs, arena.floats[start + HistogramField.Max]);
  }

  const buckets: Histogram['buckets'] = [];
  totals.subarray(HistogramField.Counts).forEach((count, bucket) => {
    if (count > 0) buckets.push({ upToMs: 2 ** (Buckets.FirstPower + bucket / Buckets.PerDoubling), count });
  });
  const count = buckets.reduce((sum, bucket) => sum + bucket.count, 0);
  if (count === 0) return emptyHistogram();
  const percentile = (percent: number) => {
    let left = Math.ceil((count * percent) / 100);
    let index = 0;
    for (; left > buckets[index].count; index++) left -= buckets[index].count;
    return Math.min(maxMs, buckets[index].upToMs);
  };
  const meanMs = totals[HistogramField.Sum] / count;
  return { count, meanMs, p50Ms: percentile(50), p90Ms: percentile(90), p99Ms: percentile(99), maxMs, buckets };
}
