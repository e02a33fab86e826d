import { Backend, type CloseReport } from '../backend.js';
import { throwIfCancelled, type WaitOptions } from '../cancel/wait.js';
import { coded } from '../errors.js';
import { type Metrics, readMetrics } from '../metrics.js';
import type { Spawner } from '../spawning/spawner.js';
import { TaskHandle } from '../tasks/task-handle.js';
import { within } from '../timeout.js';
import type { Executor } from './executor.js';

/**
 * A `Runtime` that was created on a worker. It runs its tasks on that worker's own runtime: were it to start threads,
 * a module that creates a runtime would start more on every worker that imports it, without end.
 */
export class Guest extends Backend {
  readonly pollerBackend: string | undefined;
  private readonly executor: Executor;
  private readonly standsForHost: boolean;
  private readonly pending = new Set<Promise<unknown>>();

  constructor(executor: Executor, standsForHost: boolean) {
    super();
    this.pollerBackend = executor.pollerBackend;
    this.executor = executor;
    this.standsForHost = standsForHost;
  }

  get spawner(): Spawner {
    return this.executor.spawner;
  }

  spawn(task: unknown, args: unknown[]): Promise<unknown> {
    // A handler on the promise would hide its failure, and a promise derived from it would expose its cancellation.
    const isTracked = !this.standsForHost && task instanceof TaskHandle;
    return this.executor.spawn(isTracked ? task.using({ track: this.track }) : task, args);
  }

  async ready(): Promise<void> {}

  /** `maxPending` binds outside submissions only. */
  async capacity(options: WaitOptions | undefined): Promise<void> {
    throwIfCancelled(options);
  }

  metrics(): Metrics {
    return readMetrics(this.executor.arena);
  }

  async close(timeout: number): Promise<CloseReport> {
    await within(timeout, Promise.all(this.pending));
    return { abandoned: [] };
  }

  protected spawnUnlimited(task: unknown, args: unknown[]): Promise<unknown> {
    return this.spawn(task, args);
  }

  private readonly track = (): (() => void) => {
    const stopped = Promise.withResolvers<void>();
    this.pending.add(stopped.promise);
    return () => {
      this.pending.delete(stopped.promise);
      stopped.resolve();
    };
  };
}

export function closeFromTask(): Error {
  return coded(
    Error,
    'ERR_CLOSE_FROM_TASK',
    'A runtime cannot be closed by one of its own tasks, which it would wait for',
  );
}
