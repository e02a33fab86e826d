/** One sample's measurements, by figure name. */
export type Sample = Record<string, number>;

/** A contender gives a reason instead of a sample when it cannot run on this machine. */
export type Outcome = { sample: Sample } | { skipped: string };

export interface Figure {
  unit: string;
  /** Absent for a count that explains a result without being good or bad, such as steals. It gets no ratio. */
  better?: 'higher' | 'lower';
  /** Set by `percentileFigures`. */
  percentile?: number;
  /** Set on each point of a curve of efficiency against task size. */
  taskMicroseconds?: number;
  targets?: Target[];
}

/**
 * Pilfer's median is `atLeast` times as good as the best median in `versus`, or is `under` a fixed limit. `perWorker`
 * multiplies `atLeast` by the number of workers.
 */
export type Target = { versus: string[]; atLeast: number; perWorker?: boolean } | { under: number };

export interface Workload {
  description: string;
  figures: Record<string, Figure>;
  /** Keyed `peer` or `peer-variant`. Each runs in a process of its own, and throws on a wrong answer. */
  contenders: Record<string, () => Promise<Outcome>>;
}

export const sumBelow = (count: number) => (count * (count - 1)) / 2;

export function verify(correct: boolean): void {
  if (!correct) throw new Error('wrong answer');
}
