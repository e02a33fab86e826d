import type { Metrics } from './metrics.js';

export interface CloseReport {
  /** The name of each task that the timeout cut off. */
  readonly abandoned: readonly string[];
}

/** What stands behind a `Runtime` once it is in use. */
export interface Backend {
  spawn(task: unknown, args: unknown[]): Promise<unknown>;
  ready(): Promise<void>;
  metrics(): Metrics;
  close(timeout: number): Promise<CloseReport>;
}
