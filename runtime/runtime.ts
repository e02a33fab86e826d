import type { Backend, CloseReport } from './backend.js';
import type { WaitOptions } from './cancel/wait.js';
import { coded, RuntimeClosedError } from './errors.js';
import { Host } from './host/host.js';
import { emptyMetrics, type Metrics } from './metrics.js';
import { type CloseOptions, checkRuntimeOptions, closeTimeout, type RuntimeOptions, workerCount } from './options.js';
import { checkNotBareBundle } from './tasks/main.js';
import { runtimes } from './tasks/settings.js';
import type { Task } from './tasks/task.js';
import { notATask, TaskHandle } from './tasks/task-handle.js';
import { thisWorker } from './this-worker.js';
import { closeFromTask, Guest } from './worker/guest.js';

/**
 * A set of worker threads and their queues. The threads start on first use, and keep the process alive only while
 * tasks are unfinished. On one of Pilfer's own workers, a `Runtime` starts no threads and uses those already there.
 *
 * @example
 * await using runtime = new Runtime({ workers: 4 });
 * console.log(await runtime.spawn(fib, 30));
 */
export class Runtime implements AsyncDisposable {
  /** @internal */
  options: RuntimeOptions;
  #backend: Backend | undefined;
  #closing: Promise<CloseReport> | undefined;
  /** Made by a module as a worker imported it, and so that worker's name for the runtime it belongs to. */
  #standsForHost = thisWorker.current?.modules.isImportCalling ?? false;

  constructor(options: RuntimeOptions = {}) {
    checkRuntimeOptions(options);
    this.options = { ...options };
    runtimes.add(this);
  }

  /** Like `spawn`, on this runtime. */
  spawn<Args extends unknown[], Returned>(
    task: Task<Args, Returned>,
    ...args: NoInfer<Args>
  ): Promise<Awaited<Returned>> {
    return this.submit(task, args) as Promise<Awaited<Returned>>;
  }

  /** Starts the workers, and resolves when all of them are running. */
  async ready(): Promise<void> {
    await this.start().ready();
  }

  /**
   * Resolves when there is room under `maxPending`. Spawn straight away: the room is kept until the event loop turns.
   *
   * @example
   * for (const row of rows) {
   *   await runtime.capacity();
   *   runtime.spawn(convert, row).then(save, report);
   * }
   */
  capacity(options?: WaitOptions): Promise<void> {
    try {
      return this.start().capacity(options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Runs a task once on every worker, and resolves to the results in the order of the workers' ids. */
  async onEachWorker<Args extends unknown[], Returned>(
    task: Task<Args, Returned>,
    ...args: NoInfer<Args>
  ): Promise<Awaited<Returned>[]> {
    if (!(task instanceof TaskHandle)) throw notATask(task);
    return (await this.start().onEachWorker(task, args)) as Awaited<Returned>[];
  }

  metrics(): Metrics {
    const backend = thisWorker.current === undefined ? this.#backend : (this.#backend ?? this.start());
    return backend?.metrics() ?? emptyMetrics(workerCount(this.options));
  }

  /**
   * Closes its listeners, refuses further spawns from outside, lets accepted tasks and their children finish, then stops the workers. With a
   * `timeout`, it resolves by then whatever they do, and the tasks left reject with `RuntimeClosedError`.
   */
  async close(options: CloseOptions = {}): Promise<CloseReport> {
    const timeout = closeTimeout(options);
    if (this.#standsForHost) throw closeFromTask();
    this.#closing = this.#backend?.close(timeout) ?? Promise.resolve({ abandoned: [] });
    return this.#closing;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  /** @internal */
  submit(task: unknown, args: unknown[]): Promise<unknown> {
    try {
      return this.start().spawn(task, args);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** @internal */
  static createDefault(): Runtime {
    const runtime = new Runtime();
    runtime.#standsForHost = thisWorker.current !== undefined;
    return runtime;
  }

  /** @internal */
  reconfigure(options: RuntimeOptions): void {
    if (this.#backend !== undefined) {
      throw coded(Error, 'ERR_ALREADY_STARTED', 'configure must be called before the default runtime has started');
    }
    checkRuntimeOptions(options);
    this.options = { ...this.options, ...options };
  }

  /** @internal */
  start(): Backend {
    if (this.#closing !== undefined) throw new RuntimeClosedError('The runtime has been closed');
    const worker = thisWorker.current;
    if (worker === undefined && thisWorker.modules !== undefined) throw spawnFromBlocking();
    if (this.#backend === undefined) checkNotBareBundle();
    this.#backend ??= worker === undefined ? new Host(this, this.options) : new Guest(worker, this.#standsForHost);
    return this.#backend;
  }
}

function spawnFromBlocking(): Error {
  return coded(
    Error,
    'ERR_SPAWN_FROM_BLOCKING',
    "A blocking task cannot use a runtime's workers. Use spawnBlocking, or send the work to its caller on a Channel.",
  );
}
