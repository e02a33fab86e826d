import { setImmediate } from 'node:timers';
import type { MessagePort } from 'node:worker_threads';
import { Scheduler } from '../../scheduler/scheduler.js';
import { Arena, PerThread } from '../arena.js';
import { Counter } from '../metrics.js';
import type { PolicySource } from '../policy/option.js';
import { estateOf, roll, THIS_THREAD } from '../roll.js';
import { adoptOrphans } from '../spawning/orphans.js';
import { Spawner } from '../spawning/spawner.js';
import { adoptDepotLine } from '../sync/depot/client.js';
import type { DepotLine } from '../sync/depot/protocol.js';
import { thisWorker } from '../this-worker.js';
import { BrokerClient } from '../transport/broker-client.js';
import { Courier } from '../transport/courier.js';
import { drain } from '../transport/drain.js';
import type { ToHost, ToWorker } from '../transport/protocol.js';
import { Executor } from './executor.js';
import { loadPolicy } from './load-policy.js';
import { Modules } from './modules.js';
import { writeOutputDirectly } from './output.js';
import { exposeWorkerData } from './pool-state.js';

export interface WorkerSetup {
  readonly buffer: SharedArrayBuffer;
  readonly workers: number;
  readonly cpus: number;
  readonly policy: PolicySource;
  readonly pollerBackend: string | undefined;
  readonly index: number;
  readonly hostPort: MessagePort;
  readonly brokerPort: MessagePort;
  readonly depotLine: DepotLine;
  readonly outputLock: SharedArrayBuffer;
  readonly argv: string[];
  readonly workerData: unknown;
  readonly fatalModules: ReadonlyMap<string, unknown>;
  readonly isReplacement: boolean;
}

/** What every thread that runs tasks does before it loads any user code. */
export function prepareForTasks(
  name: string,
  setup: Pick<WorkerSetup, 'argv' | 'workerData' | 'outputLock' | 'depotLine'>,
  modules: Modules,
): void {
  process.argv = setup.argv;
  exposeWorkerData(setup.workerData);
  writeOutputDirectly(setup.outputLock);
  adoptDepotLine(setup.depotLine);
  // Node's default would take the thread down, and with it tasks that have nothing to do with the rejection.
  process.on('unhandledRejection', (reason) => console.error(`Unhandled rejection on ${name}:`, reason));
  // The tasks that reject because of it may be cancelled or be bystanders, and the program may end first.
  process.on('uncaughtExceptionMonitor', (error) => {
    // Node passes an exception to these listeners instead of ending the thread.
    const isHandled = process.listenerCount('uncaughtException') > 0 || process.hasUncaughtExceptionCaptureCallback();
    if (!isHandled) console.error(`Uncaught exception on ${name}:`, error);
  });
  thisWorker.modules = modules;
}

/** Makes this thread a worker. Returns the function that has it start taking tasks. */
export function becomeWorker(setup: WorkerSetup): () => void {
  const { index, hostPort } = setup;
  const tellHost = (message: ToHost) => hostPort.postMessage(message);
  const modules = new Modules(setup.fatalModules, tellHost);
  prepareForTasks(`worker ${index}`, setup, modules);
  roll().enter(estateOf(THIS_THREAD));

  const arena = new Arena(setup.workers, setup.buffer);
  const noteTurn = () => {
    arena.memory.store(arena.of(index, PerThread.HasTurned), 1);
    arena.memory.notify(arena.of(index, PerThread.HasTurned));
  };
  const handle = (message: ToWorker) => (message.kind === 'turn' ? setImmediate(noteTurn) : courier.accept(message));
  const broker = new BrokerClient(arena, index, setup.brokerPort, () => tellHost({ kind: 'needsService' }));
  const courier: Courier = new Courier(arena, index, broker, {
    reaches: (thread) => thread === arena.layout.host,
    send: (_, delivery) => hostPort.postMessage(delivery, delivery.parcel.transfers),
    receive: () => drain(hostPort, handle),
  });
  // This listener also keeps the thread alive, which `Atomics.waitAsync` does not.
  hostPort.on('message', handle);
  const scheduler = new Scheduler(arena.memory, arena.layout, index);
  const spawner = new Spawner(arena, scheduler, courier);
  if (setup.isReplacement) {
    spawner.counters.set(Counter.Suspended, 0);
    adoptOrphans(spawner);
  }
  const executor = new Executor(arena, scheduler, spawner, modules, setup);
  thisWorker.current = executor;
  process.on('exit', () => executor.isStartingTask || tellHost({ kind: 'quitting' }));
  const begin = () => {
    modules.started();
    executor.wake();
    tellHost({ kind: 'ready' });
  };
  return () => loadPolicy(scheduler, setup.policy, begin);
}
