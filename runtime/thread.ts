/** The package's code is one file, which is also the entry point of every thread that it starts. */

import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Arena } from './arena.js';
import { Dispatcher } from './blocking/dispatcher.js';
import type { BlockingSetup, PoolSetup } from './blocking/protocol.js';
import { becomeBlockingThread } from './blocking/runner.js';
import { Depot } from './sync/depot/depot.js';
import type { DepotSetup } from './sync/depot/protocol.js';
import { Broker } from './transport/broker.js';
import { becomeWorker, type WorkerSetup } from './worker/start.js';

export type ThreadSetup =
  | ({ readonly role: 'worker' } & WorkerSetup)
  | ({ readonly role: 'depot' } & DepotSetup)
  | ({ readonly role: 'blocking' } & BlockingSetup)
  | ({ readonly role: 'service'; readonly pool: PoolSetup } & Pick<WorkerSetup, 'buffer' | 'workers'>);

// Keyed by this file's URL, so that another installed copy, loaded by a task, does not start too.
const setup: ThreadSetup | undefined = workerData?.[import.meta.url];
// A preload may be what imported this file, and tasks must wait for those. So the thread's main script calls `begin`.
if (setup?.role === 'worker') workerData.begin = becomeWorker(setup);
if (setup?.role === 'depot') new Depot(setup);
if (setup?.role === 'blocking') becomeBlockingThread(setup);
if (setup?.role === 'service') {
  const dispatcher = new Dispatcher(setup.pool);
  new Broker(new Arena(setup.workers, setup.buffer), parentPort as MessagePort, (port) => dispatcher.serve(port));
}
