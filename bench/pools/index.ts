import type { Sample, Workload } from '../workload.js';
import type { Load, Pool, Start } from './pool.js';

// Imported on demand: a sample loads only the library that it measures.
const libraries: Record<string, () => Promise<{ start: Start }>> = {
  pilfer: () => import('./pilfer.js'),
  piscina: () => import('./piscina.js'),
  tinypool: () => import('./tinypool.js'),
  poolifier: () => import('./poolifier.js'),
  workerpool: () => import('./workerpool.js'),
};

const peers = Object.keys(libraries).filter((name) => name !== 'pilfer');

export const POOLS = peers.flatMap((name) => [name, `${name}-tuned`]);

/**
 * Contenders that each measure one pool: by default Pilfer and all of `POOLS`. The pool has only just been constructed,
 * and `importedAt` is the time at which its library began to load.
 */
export function onPools(
  load: Load,
  measure: (pool: Pool, importedAt: number) => Promise<Sample>,
  names = ['pilfer', ...POOLS],
): Workload['contenders'] {
  const contender = (name: string) => async () => {
    const [library, tuned] = name.split('-');
    const importedAt = performance.now();
    const { start } = await libraries[library]();
    const pool = start(tuned ? load : undefined);
    return { sample: await measure(pool, importedAt) };
  };
  return Object.fromEntries(names.map((name) => [name, contender(name)]));
}
