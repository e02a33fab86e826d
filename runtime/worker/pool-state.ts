/** What Piscina and tinypool tell their worker files about the thread that they are on. */

import { createRequire, syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import workerThreads from 'node:worker_threads';
import { thisWorker } from '../this-worker.js';

/** Puts the application's `workerData` in the place of Pilfer's own. */
export function exposeWorkerData(workerData: unknown): void {
  Object.assign(workerThreads, { workerData });
  syncBuiltinESMExports();
}

/** Call it before importing the file: Piscina's ES exports are constants. */
export function poseAsPool(workerFile: string): void {
  const state = { isWorkerThread: true, workerData: workerThreads.workerData };
  Object.assign(piscinaStateFor(workerFile) ?? {}, state);
  const index = thisWorker.current?.scheduler.thread;
  const workerId = index === undefined ? undefined : index + 1;
  Object.assign(process, { __tinypool_state__: { ...state, isTinypoolWorker: true, workerId } });
}

/** It is in a small module of its own, so a file that never imports Piscina does not wait for all of it to load. */
function piscinaStateFor(workerFile: string): object | undefined {
  try {
    const require = createRequire(workerFile);
    return require(join(dirname(require.resolve('piscina')), 'common.js')).commonState;
  } catch {
    // The file has no Piscina to ask.
    return undefined;
  }
}
