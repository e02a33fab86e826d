import { clearTimeout, setTimeout } from 'node:timers';
import type { Backend, CloseReport } from '../backend.js';
import { RuntimeClosedError } from '../errors.js';
import type { Metrics } from '../metrics.js';
import type { RuntimeOptions } from '../options.js';
import { Engine } from './engine.js';
import { firstOf, keepAlive } from './keep-alive.js';

/** A promise and the means to settle it. */
class Latch<T> {
  resolve: (value: T) => void = () => {};
  readonly promise = new Promise<T>((resolve) => {
    this.resolve = resolve;
  });
}

/** What is kept of a runtime that has stopped, so that its memory can go. */
interface Remains {
  readonly metrics: Metrics;
  readonly report: CloseReport;
  readonly threadsGone: Promise<void>;
  /** Why nothing more can be spawned. */
  readonly reason: unknown;
}

/** The life of a runtime on the thread that created it: starting, keeping the process alive, and closing. */
export class Host implements Backend {
  private state: Engine | Remains;
  private readonly started: Promise<void>;
  private readonly stopped = new Latch<Remains>();
  private isClosing = false;

  constructor(options: RuntimeOptions) {
    const engine = new Engine(
      options,
      (isQuiet) => this.onPark(isQuiet),
      (cause) => this.stop(() => cause),
    );
    this.state = engine;
    this.started = engine.start();
  }

  spawn(task: unknown, args: unknown[]): Promise<unknown> {
    const { state } = this;
    return state instanceof Engine ? state.spawn(task, args) : Promise.reject(state.reason);
  }

  async ready(): Promise<void> {
    await firstOf([this.started, this.stopped.promise]);
    if (!(this.state instanceof Engine)) throw this.state.reason;
  }

  metrics(): Metrics {
    return this.state instanceof Engine ? this.state.metrics() : structuredClone(this.state.metrics);
  }

  async close(timeout: number): Promise<CloseReport> {
    this.isClosing = true;
    if (this.state instanceof Engine) this.state.poll();
    const expired = new Latch<void>();
    const timer = timeout === Infinity ? undefined : setTimeout(expired.resolve, timeout);
    await firstOf([this.stopped.promise, expired.promise]);
    const { report, threadsGone } = this.stop(closedError);
    await firstOf([threadsGone, expired.promise]);
    clearTimeout(timer);
    return report;
  }

  private onPark(isQuiet: boolean): void {
    if (isQuiet && this.isClosing) this.stop(closedError);
    else keepAlive(this, !isQuiet);
  }

  private stop(errorFor: (label?: string) => unknown): Remains {
    const engine = this.state;
    if (!(engine instanceof Engine)) return engine;
    const abandoned = engine.abandon(errorFor);
    this.state = {
      metrics: finalMetrics(engine.metrics()),
      report: { abandoned },
      threadsGone: engine.stopThreads(),
      reason: errorFor(),
    };
    this.stopped.resolve(this.state);
    keepAlive(this, false);
    return this.state;
  }
}

function closedError(label?: string): RuntimeClosedError {
  return new RuntimeClosedError(`The runtime was closed${label === undefined ? '' : ` before task ${label} finished`}`);
}

function finalMetrics(metrics: Metrics): Metrics {
  const { spawned, completed, failed, workers } = metrics;
  return {
    ...metrics,
    cancelled: spawned - completed - failed,
    globalQueueDepth: 0,
    workers: workers.map((worker) => ({ ...worker, localQueueDepth: 0, suspended: 0 })),
  };
}
