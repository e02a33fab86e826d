import type { RuntimeOptions } from './options.js';
import { Runtime } from './runtime.js';
import type { Task } from './tasks/task.js';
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
  if (thisWorker.current === undefined) defaultRuntime().reconfigure(options);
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
  const worker = thisWorker.current;
  const promise = worker === undefined ? defaultRuntime().submit(task, args) : worker.spawn(task, args);
  return promise as Promise<Awaited<Returned>>;
}
