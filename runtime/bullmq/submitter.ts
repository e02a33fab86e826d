import { randomUUID } from 'node:crypto';
import { type Job, Queue, QueueEvents, type QueueOptions } from 'bullmq';
import { coded } from '../errors.js';
import type { Request } from './request.js';

/** How long Redis keeps a finished job that nobody has collected, and any failed one. */
const KEPT = { age: 24 * 60 * 60 };

/** Events only hasten a look at the job: BullMQ trims their stream, so one can be missed. These bound the wait. */
const FIRST_LOOK_MS = 200;
const LONGEST_WAIT_MS = 10_000;

/** Adds jobs to a queue, and waits for them to finish. */
export class Submitter {
  private readonly queue: Queue;
  private readonly events: QueueEvents;
  private readonly wakers = new Map<string, () => void>();

  constructor(
    queueName: string,
    options: QueueOptions,
    private readonly onError: (error: Error) => void,
  ) {
    const { connection, prefix } = options;
    this.queue = new Queue(queueName, options).on('error', onError);
    this.events = new QueueEvents(queueName, { connection, ...(prefix && { prefix }) }).on('error', onError);
    const wake = ({ jobId }: { jobId: string }) => this.wakers.get(jobId)?.();
    this.events.on('completed', wake).on('failed', wake);
  }

  /** Resolves to the finished job, or to nothing once `abandoned` aborts. */
  async run(name: string, request: Request, abandoned: AbortSignal): Promise<Job | undefined> {
    const jobId = randomUUID();
    let finish = () => {};
    const wake = () => finish();
    this.wakers.set(jobId, wake);
    abandoned.addEventListener('abort', wake);
    // Made before each request to Redis, so that an event which overtakes the reply is not lost.
    const nextEvent = () => new Promise<void>((resolve) => (finish = resolve));
    try {
      let event = nextEvent();
      await this.queue.add(name, request, { jobId, removeOnComplete: KEPT, removeOnFail: KEPT });
      for (let wait = FIRST_LOOK_MS; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
        const timer = setTimeout(wake, wait).unref();
        await event;
        clearTimeout(timer);
        event = nextEvent();
        const job = abandoned.aborted ? undefined : await this.look(jobId, name);
        if (job?.finishedOn === undefined && !abandoned.aborted) continue;
        // BullMQ leaves a job alone while it runs.
        if (job?.finishedOn === undefined || job.returnvalue) await this.remove(jobId);
        return abandoned.aborted ? undefined : job;
      }
    } finally {
      this.wakers.delete(jobId);
    }
  }

  private async look(jobId: string, name: string): Promise<Job | undefined> {
    let job: Job | undefined;
    try {
      job = await this.queue.getJob(jobId);
    } catch (error) {
      // The job outlasts a lost connection.
      if (!this.queue.closing) this.onError(error as Error);
      return undefined;
    }
    if (job !== undefined) return job;
    throw coded(Error, 'ERR_JOB_LOST', `A job of task ${name} was removed from its queue before its result was read`);
  }

  private async remove(jobId: string): Promise<void> {
    if (!this.queue.closing) await this.queue.remove(jobId).catch(this.onError);
  }

  /** By force, because BullMQ's own `close` never settles while Redis is away. That call only ends its loops. */
  async close(): Promise<void> {
    const parties = [this.queue, this.events];
    const closed = parties.map((party) => party.getBackend().close(true));
    for (const party of parties) party.close().catch(() => {});
    await Promise.all(closed);
  }
}
