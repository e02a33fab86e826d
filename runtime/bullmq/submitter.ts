import { randomUUID } from 'node:crypto';
import { type Job, Queue, QueueEvents, type QueueOptions } from 'bullmq';
import { coded } from '../errors.js';
import type { Request } from './request.js';

/** How long Redis keeps a finished job that nobody has collected, and any failed one. */
const KEPT = { age: 24 * 60 * 60 };

/** BullMQ trims its stream of events, so one can be missed. These bound the wait between looks at the job itself. */
const FIRST_LOOK_MS = 200;
const LONGEST_WAIT_MS = 10_000;

type Ending = Partial<Pick<Job, 'returnvalue' | 'failedReason'>>;

/** Adds jobs to a queue, and waits for them to finish. */
export class Submitter {
  private readonly queue: Queue;
  private readonly events: QueueEvents;
  private readonly wakers = new Map<string, (ending?: Ending) => void>();

  constructor(
    queueName: string,
    options: QueueOptions,
    private readonly onError: (error: Error) => void,
  ) {
    const { connection, prefix } = options;
    this.queue = new Queue(queueName, options).on('error', onError);
    this.events = new QueueEvents(queueName, { connection, ...(prefix && { prefix }) }).on('error', onError);
    this.events.on('completed', ({ jobId, returnvalue }) => this.wakers.get(jobId)?.({ returnvalue }));
    this.events.on('failed', ({ jobId }) => this.wakers.get(jobId)?.());
  }

  /** Calls `onEnd` when the job has finished, unless `abandoned` aborts first. Resolves once it has tidied up. */
  async run(name: string, request: Request, abandoned: AbortSignal, onEnd: (ending: Ending) => void): Promise<void> {
    const jobId = randomUUID();
    let finish = () => {};
    const wake = () => finish();
    let ending: Ending | undefined;
    this.wakers.set(jobId, (announced) => {
      ending ??= announced;
      wake();
    });
    abandoned.addEventListener('abort', wake);
    // Made before each request to Redis, so that an event which overtakes the reply is not lost.
    const nextEvent = () => new Promise<void>((resolve) => (finish = resolve));
    try {
      let event = nextEvent();
      await this.queue.add(name, request, { jobId, removeOnComplete: KEPT, removeOnFail: KEPT });
      for (
        let wait = FIRST_LOOK_MS;
        ending === undefined && !abandoned.aborted;
        wait = Math.min(2 * wait, LONGEST_WAIT_MS)
      ) {
        const timer = setTimeout(wake, wait).unref();
        await event;
        clearTimeout(timer);
        event = nextEvent();
        const job = ending !== undefined || abandoned.aborted ? undefined : await this.look(jobId, name);
        if (job?.finishedOn !== undefined) ending = job;
      }
      if (ending !== undefined && !abandoned.aborted) onEnd(ending);
      // BullMQ leaves a job alone while it runs.
      if (ending === undefined || ending.returnvalue) await this.remove(jobId);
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
