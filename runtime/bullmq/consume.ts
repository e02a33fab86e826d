import { type Job, WaitingError, Worker, type WorkerOptions } from 'bullmq';
import { coded } from '../errors.js';
import { workerCount } from '../options.js';
import { Runtime } from '../runtime.js';
import { defaultRuntime } from '../spawn.js';
import { checkNotBareEntry } from '../tasks/main.js';
import { thisWorker } from '../this-worker.js';
import { wrongType } from '../validate.js';
import { toFailure } from './failure.js';
import { Names, type Tasks } from './names.js';
import { type Payload, pack } from './payload.js';
import { checkQueue, type Request, readRequest } from './request.js';

/** Those of BullMQ's `Worker`. `concurrency` defaults to the number of the runtime's workers. */
export interface ConsumeOptions extends WorkerOptions {
  /** Default: the default runtime. */
  readonly runtime?: Runtime | undefined;
}

/** BullMQ's own `Worker`, with its events. `close` waits for the jobs that it has taken. */
export type Consumer = Worker & AsyncDisposable;

/**
 * Runs a queue's jobs on the local runtime. Delivery is at least once: a job whose consumer dies runs again.
 *
 * @example
 * const consumer = consume('images', { resize }, { connection: { host: 'redis' } });
 */
export function consume(queueName: string, tasks: Tasks, options: ConsumeOptions): Consumer {
  checkQueue(queueName, options);
  const names = new Names(tasks);
  const { runtime = defaultRuntime(), ...workerOptions } = options;
  if (!(runtime instanceof Runtime)) throw wrongType('options.runtime', 'a Runtime', runtime);
  for (const { definition } of names.tasks.values()) checkNotBareEntry(definition);
  if (thisWorker.modules?.isImportCalling) {
    const message = 'A module called consume while a worker was importing it. Move that call into main(() => { ... }).';
    throw coded(Error, 'ERR_SPAWN_DURING_IMPORT', message);
  }

  async function run(job: Job<Request>, token?: string): Promise<Payload> {
    try {
      const task = names.taskNamed(job.name);
      const { args, options } = readRequest(job.data);
      await runtime.capacity();
      return pack(await runtime.submit(task.with(options), args), 'result', job.name);
    } catch (thrown) {
      await runtime.ready().catch((reason: unknown) => giveBack(job, token, reason));
      throw toFailure(thrown, job.name);
    }
  }

  /** A runtime that has stopped would fail every job in the queue, so they are left for other consumers. */
  async function giveBack(job: Job, token: string | undefined, reason: unknown): Promise<never> {
    if (worker.closing === undefined) worker.emit('error', reason as Error);
    worker.close().catch((error: Error) => worker.emit('error', error));
    await job.moveToWait(token);
    throw new WaitingError();
  }

  const concurrency = workerOptions.concurrency ?? workerCount(runtime.options);
  const worker: Worker = new Worker(queueName, run, { ...workerOptions, concurrency });
  return Object.assign(worker, { [Symbol.asyncDispose]: () => worker.close() });
}
