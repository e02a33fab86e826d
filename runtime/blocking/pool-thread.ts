import type { MessagePort, Worker } from 'node:worker_threads';
import { Memory } from '../../scheduler/memory.js';
import { BUILD } from '../copy.js';
import { exitOf } from '../host/threads.js';
import type { OutputLock } from '../output-lock.js';
import { depot } from '../sync/depot/client.js';
import { WORD } from '../sync/depot/protocol.js';
import { drain } from '../transport/drain.js';
import { sendReply } from '../transport/reply-port.js';
import type { Job } from './job.js';
import type { Greeting, Progress } from './protocol.js';

export type Serve = (port: MessagePort, depth: () => number) => Promise<void>;

/** A blocking thread as the service thread sees it. */
export class PoolThread {
  /** Resolves, once the thread and the tasks that it spawned have gone, to what killed it. */
  readonly gone: Promise<unknown>;
  /** Whether Piscina has ever had the use of it. */
  hasServed = false;
  job: Job | undefined = undefined;
  private depth = 0;
  private reports: MessagePort | undefined = undefined;
  private children: Promise<void> | undefined = undefined;

  constructor(
    readonly worker: Worker,
    lock: OutputLock,
    serve: Serve,
  ) {
    const { threadId } = worker;
    // Tasks may post to their parent too, so the greeting has a key that they do not use.
    worker.on('message', (message: Record<string, Greeting | undefined> | undefined) => {
      const greeting = message?.[BUILD];
      if (greeting !== undefined) this.welcome(greeting, serve);
    });
    this.gone = exitOf(worker).then(async (cause) => {
      lock.release(threadId);
      await this.children;
      return cause;
    });
  }

  take(job: Job, depth: number): void {
    // Piscina may hand on the thread before the last job has heard its result.
    this.job?.catchUp?.();
    this.hasServed = true;
    this.job = job;
    this.depth = depth;
    job.catchUp = () => this.reports && drain(this.reports, this.onProgress);
  }

  private welcome({ reports, replies, calls }: Greeting, serve: Serve): void {
    this.reports = reports.on('message', this.onProgress);
    this.children = serve(calls, () => this.depth + 1);
    const line = depot().extend();
    sendReply(reports, new Memory(replies), WORD, line, [line.port]);
  }

  private readonly onProgress = (progress: Progress): void => this.job?.onProgress(progress);
}
