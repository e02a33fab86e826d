import { spawnBlocking } from 'pilfer';
import { runtimeFor } from '../runtime/helpers.js';

/** A runtime of one worker, and `spawnBlocking` on it. */
export function poolFor(t, options) {
  const runtime = runtimeFor(t, 1, options);
  return { runtime, run: (task, ...args) => spawnBlocking(task.with({ runtime }), ...args) };
}

export const preload = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
