import type { MessagePort } from 'node:worker_threads';
import { Scheduler } from '../../scheduler/scheduler.js';
import { Arena } from '../arena.js';
import { Counter } from '../metrics.js';
import { Spawner } from '../spawner.js';
import { thisWorker } from '../this-worker.js';
import { BrokerClient } from '../transport/broker-client.js';
import { Courier } from '../transport/courier.js';
import type { ToHost } from '../transport/protocol.js';
import { Executor } from './executor.js';
import { Modules } from './modules.js';
import { writeOutputDirectly } from './output.js';

export interface WorkerSetup {
  readonly buffer: SharedArrayBuffer;
  readonly workers: number;
  readonly index: number;
  readonly hostPort: MessagePort;
  readonly brokerPort: MessagePort;
  readonly outputLock: SharedArrayBuffer;
  readonly argv: string[];
  readonly fatalModules: ReadonlyMap<string, unknown>;
  readonly isReplacement: boolean;
}

export function startWorker(setup: WorkerSetup): void {
  const { index, hostPort } = setup;
  process.argv = setup.argv;
  writeOutputDirectly(setup.outputLock);
  // Node's default would take the worker down, and with it tasks that have nothing to do with the rejection.
  process.on('unhandledRejection', (reason) => console.error(`Unhandled rejection on worker ${index}:`, reason));
  // `Atomics.waitAsync` does not keep a thread alive.
  hostPort.ref();

  const tellHost = (message: ToHost) => hostPort.postMessage(message);
  const arena = new Arena(setup.workers, setup.buffer);
  const broker = new BrokerClient(arena, index, setup.brokerPort, () => tellHost({ kind: 'needsService' }));
  const courier = new Courier(arena, index, broker, {
    reaches: (thread) => thread === arena.layout.host,
    send: (_, key, parcel) => hostPort.postMessage({ kind: 'parcel', key, parcel } satisfies ToHost, parcel.transfers),
    receive: () => {},
  });
  const scheduler = new Scheduler(arena.memory, arena.layout, index);
  const spawner = new Spawner(arena, scheduler, courier);
  if (setup.isReplacement) {
    spawner.counters.set(Counter.Suspended, 0);
    spawner.adoptOrphans();
  }
  thisWorker.current = new Executor(arena, scheduler, spawner, new Modules(setup.fatalModules, tellHost));
  thisWorker.current.wake();
  tellHost({ kind: 'ready' });
}
