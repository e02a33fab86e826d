import { setTimeout } from 'node:timers';
import type { Backend, CloseReport } from '../backend.js';
import { coded } from '../errors.js';
import { type Metrics, readMetrics } from '../metrics.js';
import type { Executor } from './executor.js';

/**
 * A `Runtime` that was created on a worker. It runs its tasks on that worker's own runtime: were it to start threads,
 * a module that creates a runtime would start more on every worker that imports it, without end.
 */
export class Guest implements Backend {
  private readonly executor: Executor;
  private readonly standsForHost: boolean;
  private readonly pending = new Set<Promise<unknown>>();

  constructor(executor: Executor, standsForHost: boolean) {
    this.executor = executor;
    this.standsForHost = standsForHost;
  }

  spawn(task: unknown, args: unknown[]): Promise<unknown> {
    const promise = this.executor.spawn(task, args);
    if (this.standsForHost) return promise;
    this.pending.add(promise);
    return promise.finally(() => this.pending.delete(promise));
  }

  async ready(): Promise<void> {}

  metrics(): Metrics {
    return readMetrics(this.executor.arena);
  }

  async close(timeout: number): Promise<CloseReport> {
    const expiry = new Promise((resolve) => timeout === Infinity || setTimeout(resolve, timeout));
    await Promise.race([Promise.allSettled(this.pending), expiry]);
    return { abandoned: [] };
  }
}

export function closeFromTask(): Error {
  return coded(
    Error,
    'ERR_CLOSE_FROM_TASK',
    'A runtime cannot be closed by one of its own tasks, which it would wait for',
  );
}
