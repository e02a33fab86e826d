import { WORKERS } from '../settings.js';
import type { Outcome } from '../workload.js';

export type Multithreading = typeof import('multithreading');

/** A contender that uses the npm package `multithreading`. */
export function withMultithreading(measure: (library: Multithreading) => Promise<Outcome>): () => Promise<Outcome> {
  return async () => {
    const library = await import('multithreading');
    library.initRuntime({ maxWorkers: WORKERS });
    const outcome = await measure(library);
    library.shutdown();
    return outcome;
  };
}
