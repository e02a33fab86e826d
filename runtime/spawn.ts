import type { Backend } from './backend.js';
import type { RuntimeOptions } from './options.js';
import { Runtime } from './runtime.js';
import type { Task } from './tasks/task.js';
import { TaskHandle } from './tasks/task-handle.js';
import { thisWorker } from './this-worker.js';

let runtime: Runtime | undefined;

/** The runtime that a bare `spawn` uses. */
export function defaultRuntime(): Runtime {
  runtime ??= Runtime.createDefault();
  return runtime;
}

/**
 * Sets the default runtime's options. It is for applications, not libraries: it throws once that runtime has started.
 * On a worker it does nothing, so it may stand at the top of a script that declares tasks.
 */
export function configure(options: RuntimeOptions): void {
  if (thisWorker.modules === undefined) defaultRuntime().reconfigure(options);
}

/**
 * Queues a task and returns a promise for its result. The arguments are copied at the call. Inside a task, this uses
 * that task's runtime; elsewhere, the default one. It never throws: it rejects.
 *
 * @example
 * const [a, b] = await Promise.all([spawn(fib, 29), spawn(fib, 28)]);
 */
export function spawn<Args extends unknown[], Returned>(
  task: Task<Args, Returned>,
  ...args: NoInfer<Args>
): Promise<Awaited<Returned>> {
  return spawnHandle(task, args) as Promise<Awaited<Returned>>;
}

/** @internal */
export function spawnHandle(task: unknown, args: unknown[]): Promise<unknown> {
  const worker = thisWorker.current;
  return worker === undefined ? runtimeFor(task).submit(task, args) : worker.spawn(task, args);
}

/**
 * The runtime that `task` would run on, started.
 *
 * @internal
 */
export function backendFor(task: unknown): Backend {
  return runtimeFor(task).start();
}

/** @internal */
export function currentBackend(): Backend {
  return defaultRuntime().start();
}

/** @internal */
export function pollerBackend(): string | undefined {
  return thisWorker.current === undefined ? defaultRuntime().options.poller : thisWorker.current.pollerBackend;
}

function runtimeFor(task: unknown): Runtime {
  return (task instanceof TaskHandle ? task.settings.runtime : undefined) ?? defaultRuntime();
}
