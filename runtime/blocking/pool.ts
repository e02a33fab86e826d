import { SHARE_ENV, type Worker } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import { installed, requireDependency } from '../copy.js';
import { workerDataFor } from '../host/threads.js';
import { fitted } from '../memory-cap.js';
import { OutputLock } from '../output-lock.js';
import { adoptDepotLine } from '../sync/depot/client.js';
import { threadFlags } from './flags.js';
import type { Job } from './job.js';
import { PoolThread, type Serve } from './pool-thread.js';
import type { PoolSetup } from './protocol.js';
import { transfersOf } from './result.js';

/** As in Tokio. */
const DEFAULT_IDLE_MS = 10_000;

interface Placement {
  readonly job: Job;
  readonly depth: number;
  thread: PoolThread | undefined;
}

/** Gives each job a thread at once, from Piscina. */
export class Pool {
  private readonly piscina: Piscina;
  /** What a task holds under this key reaches the load balancer, and is not sent to the thread. */
  private readonly placementKey: symbol;
  private readonly threads = new Map<number, PoolThread>();
  private readonly placements = new Set<Placement>();

  constructor(setup: PoolSetup, serve: Serve) {
    const { Piscina, queueOptionsSymbol } = requireDependency<typeof import('piscina')>('piscina');
    const { argv, workerData, outputLock, env } = setup;
    const lock = new OutputLock(outputLock);
    adoptDepotLine(setup.depotLine);
    // Handed down, not passed: Node refuses an explicit environment whose NODE_OPTIONS holds a flag of the process.
    Object.assign(process.env, env);
    this.placementKey = queueOptionsSymbol;
    this.piscina = new Piscina({
      filename: installed('dist/package/blocking.js'),
      name: 'runRequest',
      workerData: workerDataFor({ role: 'blocking', argv, workerData, outputLock }),
      execArgv: threadFlags(setup.execArgv),
      env: env === undefined ? SHARE_ENV : undefined,
      resourceLimits: fitted(setup.resourceLimits),
      minThreads: 0,
      idleTimeout: setup.idleTimeout ?? DEFAULT_IDLE_MS,
      // Piscina's default freezes an idle thread's event loop, which the depot and the tasks' own timers need.
      atomics: 'disabled',
      recordTiming: false,
      loadBalancer: (task, workers) => {
        const idle = workers.find(({ currentUsage }) => currentUsage === 0);
        if (idle !== undefined) this.place(Reflect.get(task, queueOptionsSymbol), idle.id);
        return idle ?? null;
      },
    });
    this.piscina.on('workerCreate', ({ id }: { id: number }) => {
      const thread = this.threads.get(id);
      if (thread !== undefined) thread.hasServed = true;
    });
    this.piscina.on('error', (cause) => {
      if (this.unplaced() === undefined) console.error("One of Pilfer's idle blocking threads died:", cause);
    });
    // Piscina does not say when a thread has really gone. Every thread that this one creates is the pool's.
    process.on('worker', (worker: Worker) => this.watch(worker.threadId, new PoolThread(worker, lock, serve)));
  }

  /** Resolves when none of the job's code can run any more. */
  async run(job: Job, depth: number): Promise<void> {
    const { request, signal } = job;
    const placement: Placement = { job, depth, thread: undefined };
    this.placements.add(placement);
    this.fit();
    const options = { signal, transferList: transfersOf(request.values) as never };
    let failure: { readonly cause: unknown } | undefined;
    try {
      await this.piscina.run({ ...request, [this.placementKey]: placement }, options);
    } catch (cause) {
      failure = { cause };
    }
    this.placements.delete(placement);
    this.fit();
    job.catchUp?.();
    const { thread } = placement;
    if (thread?.job === job) thread.job = undefined;
    if (failure === undefined) return;
    thread?.worker.terminate();
    const cause = thread === undefined ? failure.cause : await thread.gone;
    if (!job.isStopped) job.crash(cause);
  }

  async stop(): Promise<void> {
    for (const { job } of this.placements) job.stop();
    await this.piscina.destroy();
    await Promise.all([...this.threads.values()].map(({ gone }) => gone));
  }

  /** While any task is waiting for a thread to start, Piscina starts as many as it may. */
  private fit(): void {
    this.piscina.options.maxThreads = this.placements.size;
  }

  private place(placement: Placement, threadId: number): void {
    placement.thread = this.threads.get(threadId);
    placement.thread?.take(placement.job, placement.depth);
  }

  private async watch(threadId: number, thread: PoolThread): Promise<void> {
    this.threads.set(threadId, thread);
    const cause = await thread.gone;
    this.threads.delete(threadId);
    // Piscina would leave the job that the thread was started for waiting for ever.
    const job = thread.hasServed ? undefined : this.unplaced();
    job?.crash(cause);
    job?.stop();
  }

  private unplaced(): Job | undefined {
    return [...this.placements].find(({ job, thread }) => thread === undefined && !job.isStopped)?.job;
  }
}
