import type { MessagePort } from 'node:worker_threads';
import type { Described } from '../codec/handles.js';
import { weighAll } from '../transport/ballast.js';
import { dropMovers } from '../transport/outcome.js';
import { Job } from './job.js';
import { Pool } from './pool.js';
import type { FromCaller, PoolSetup } from './protocol.js';

/** A thread costs some 10 MB. A guess. */
const DEFAULT_MAX_THREADS = 64;

/** Each depth of nesting has its own allowance, so parents can never take all the threads that their children need. */
interface Level {
  running: number;
  readonly queue: Set<Job>;
}

/** Takes blocking tasks from every thread of a runtime, and decides when each may have a thread. */
export class Dispatcher {
  private readonly levels: Level[] = [];
  private pool: Pool | undefined = undefined;
  private isClosing = false;

  constructor(private readonly setup: PoolSetup) {
    // Terminating this thread would end the pool's too, but leave nobody to free the output lock after them.
    setup.lifeline.on('message', async () => {
      this.isClosing = true;
      await this.pool?.stop();
      process.exit();
    });
  }

  /**
   * Serves one thread's `Line`. `depth` says how deeply its next task is nested. When the port closes its tasks are
   * stopped, since nobody is left to wait for them, and the promise resolves once they have.
   */
  async serve(port: MessagePort, depth: () => number = () => 0): Promise<void> {
    const jobs = new Map<number, Job>();
    // The handles of ended jobs, until the caller says that it has taken or closed them.
    const unreceived = new Map<number, readonly Described[]>();
    port.on('message', (message: FromCaller) => {
      const { id } = message;
      if (message.kind === 'run') {
        weighAll(message.values);
        const job = new Job(message, port);
        jobs.set(id, job);
        job.ended.promise.then(() => {
          jobs.delete(id);
          if (job.movers.length > 0) unreceived.set(id, job.movers);
        });
        this.submit(job, depth());
      } else if (message.kind === 'receipt') {
        unreceived.delete(id);
      } else {
        const job = jobs.get(id);
        if (job !== undefined) this.stop(job);
      }
    });
    await new Promise((resolve) => port.on('close', resolve));
    for (const job of jobs.values()) this.stop(job);
    await Promise.all([...jobs.values()].map(({ ended }) => ended.promise));
    for (const movers of unreceived.values()) dropMovers(movers);
  }

  private submit(job: Job, depth: number): void {
    while (this.levels.length <= depth) this.levels.push({ running: 0, queue: new Set() });
    const level = this.levels[depth];
    level.queue.add(job);
    if (level.running < (this.setup.maxThreads ?? DEFAULT_MAX_THREADS)) this.work(level, depth);
  }

  private async work(level: Level, depth: number): Promise<void> {
    level.running++;
    for (const job of level.queue) {
      if (this.isClosing) break;
      level.queue.delete(job);
      try {
        this.pool ??= new Pool(this.setup, (port, nesting) => this.serve(port, nesting));
        await this.pool.run(job, depth);
      } catch (error) {
        job.crash(error);
      }
      job.end();
    }
    level.running--;
  }

  private stop(job: Job): void {
    if (this.levels.some(({ queue }) => queue.delete(job))) job.end();
    else job.stop();
  }
}
