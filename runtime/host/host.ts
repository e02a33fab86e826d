import { Global } from '../arena.js';
import { Backend, type CloseReport } from '../backend.js';
import { throwIfCancelled, type WaitOptions } from '../cancel/wait.js';
import { RuntimeClosedError } from '../errors.js';
import type { Metrics } from '../metrics.js';
import type { RuntimeOptions } from '../options.js';
import type { Runtime } from '../runtime.js';
import type { Spawner } from '../spawning/spawner.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { within } from '../timeout.js';
import { disposeWorkerLocals } from '../worker-local.js';
import { Admission } from './admission.js';
import { Engine } from './engine.js';
import { keepAlive, keepAliveFor } from './keep-alive.js';

/** What is kept of a runtime that has stopped, so that its memory can go. */
interface Remains {
  readonly metrics: Metrics;
  readonly report: CloseReport;
  readonly threadsGone: Promise<void>;
  /** Why nothing more can be spawned. An error made now would hold the engine, through the frames of its stack. */
  readonly reason: () => unknown;
}

/** The life of a runtime on the thread that created it: starting, keeping the process alive, and closing. */
export class Host extends Backend {
  readonly pollerBackend: string | undefined;
  private readonly admission: Admission | undefined;
  private state: Engine | Remains;
  private readonly started: Promise<void>;
  private readonly stopped = Promise.withResolvers<Remains>();
  private isClosing = false;

  constructor(runtime: Runtime, options: RuntimeOptions) {
    super();
    const engine = new Engine(runtime, options, {
      onSettled: () => this.admission?.admitWaiters(),
      onPark: (isQuiet) => this.onPark(isQuiet),
      onFailure: (cause) => this.stop(() => cause),
    });
    const { maxPending = Infinity } = options;
    this.pollerBackend = options.poller;
    this.admission = maxPending === Infinity ? undefined : new Admission(maxPending, () => this.limited);
    this.state = engine;
    this.started = engine.start();
  }

  get spawner(): Spawner {
    if (this.state instanceof Engine) return this.state.spawner;
    throw this.state.reason();
  }

  spawn(task: unknown, args: unknown[]): Promise<unknown> {
    const { state } = this;
    if (!(state instanceof Engine)) return Promise.reject(state.reason());
    const refusal = this.admission?.refusal();
    return refusal === undefined ? state.spawn(task, args) : Promise.reject(refusal);
  }

  capacity(options: WaitOptions | undefined): Promise<void> {
    if (!(this.state instanceof Engine)) return Promise.reject(this.state.reason());
    return this.admission?.capacity(options) ?? Promise.resolve().then(() => throwIfCancelled(options));
  }

  async ready(): Promise<void> {
    await keepAliveFor(Promise.race([this.started, this.stopped.promise]));
    if (!(this.state instanceof Engine)) throw this.state.reason();
  }

  metrics(): Metrics {
    return this.state instanceof Engine ? this.state.metrics() : structuredClone(this.state.metrics);
  }

  async close(timeout: number): Promise<CloseReport> {
    this.isClosing = true;
    this.admission?.rejectWaiters(closedError());
    if (this.state instanceof Engine) this.state.beginClosing();
    const gone = this.stopped.promise.then(({ threadsGone }) => threadsGone);
    await keepAliveFor(within(timeout, gone));
    return this.stop(closedError).report;
  }

  protected async spawnUnlimited(task: TaskHandle, args: unknown[]): Promise<unknown> {
    if (!(this.state instanceof Engine)) throw this.state.reason();
    return this.state.spawn(task.using({ isUnlimited: true }), args);
  }

  private get limited(): number {
    return this.state instanceof Engine ? this.state.spawner.pending - this.state.spawner.unlimited : 0;
  }

  private onPark(isQuiet: boolean): void {
    keepAlive(this, !isQuiet);
    if (!isQuiet || !this.isClosing) return;
    const { arena } = this.spawner;
    if (arena.memory.exchange(arena.global(Global.HasDisposers), 0) === 0) {
      this.stop(closedError, true);
      return;
    }
    // It rejects only if the timeout cuts it off, which the report says.
    this.onEachWorker(disposeWorkerLocals.using({ isShielded: true }), []).catch(() => {});
  }

  private stop(errorFor: (label?: string) => unknown, isPatient = false): Remains {
    const engine = this.state;
    if (!(engine instanceof Engine)) return engine;
    const abandoned = engine.abandon(errorFor);
    this.state = {
      metrics: finalMetrics(engine.metrics()),
      report: { abandoned },
      threadsGone: engine.stopThreads(isPatient),
      reason: errorFor,
    };
    this.stopped.resolve(this.state);
    this.admission?.rejectWaiters(this.state.reason());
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
