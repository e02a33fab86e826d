/** The package's code is one file, which is also the entry point of every thread that it starts. */

import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Arena } from './arena.js';
import { Dispatcher } from './blocking/dispatcher.js';
import type { BlockingSetup, PoolSetup } from './blocking/protocol.js';
import { becomeBlockingThread } from './blocking/runner.js';
import { LAUNCH } from './host/threads.js';
import { Depot } from './sync/depot/depot.js';
import type { DepotSetup } from './sync/depot/protocol.js';
import { skipMain } from './tasks/main.js';
import { Broker } from './transport/broker.js';
import { becomeWorker, type WorkerSetup } from './worker/start.js';

export type ThreadSetup =
  | ({ readonly role: 'worker' } & WorkerSetup)
  | ({ readonly role: 'depot' } & DepotSetup)
  | ({ readonly role: 'blocking' } & BlockingSetup)
  | ({ readonly role: 'service'; readonly pool: PoolSetup } & Pick<WorkerSetup, 'buffer' | 'workers'>);

/** What passes between this file and the main script of a thread, which imports it. */
export interface Launch {
  readonly setup: ThreadSetup;
  /** Set by the script. Otherwise a preload, or Piscina, is what imported this file. */
  readonly isImporting?: true;
  /** Called by the script, since tasks must wait for preloads and for the rest of a bundle. */
  begin?: () => void;
}

function start(launch: Launch): void {
  const { setup } = launch;
  // `workerData` is about to become the application's, and after a preload the script has yet to look.
  Reflect.set(globalThis, Symbol.for(LAUNCH), launch);
  skipMain();
  if (setup.role === 'worker') launch.begin = becomeWorker(setup);
  if (setup.role === 'blocking') becomeBlockingThread(setup);
  if (setup.role === 'depot') new Depot(setup);
  if (setup.role === 'service') {
    const dispatcher = new Dispatcher(setup.pool);
    new Broker(new Arena(setup.workers, setup.buffer), parentPort as MessagePort, (port) => dispatcher.serve(port));
  }
  // In a bundle the application comes next, and has no business where no tasks run. The script catches this.
  if (launch.isImporting && setup.role !== 'worker') throw launch;
}

// Keyed by the build, so that another version, loaded by a task, does not start too.
const launch: Launch | undefined = workerData?.[LAUNCH];
if (launch !== undefined) start(launch);
