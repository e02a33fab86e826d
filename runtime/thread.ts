/** The entry point of every thread that Pilfer starts. */

import { parentPort, workerData } from 'node:worker_threads';
import { Arena } from './arena.js';
import { Broker } from './transport/broker.js';
import { startWorker, type WorkerSetup } from './worker/start.js';

export type ThreadSetup =
  ({ role: 'worker' } & WorkerSetup) | ({ role: 'service' } & Pick<WorkerSetup, 'buffer' | 'workers'>);

const setup: ThreadSetup = workerData;
if (setup.role === 'worker') startWorker(setup);
else if (parentPort !== null) new Broker(new Arena(setup.workers, setup.buffer), parentPort);
