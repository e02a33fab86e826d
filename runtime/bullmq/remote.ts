import type { QueueOptions } from 'bullmq';
import { SHIELDED, sourcesOf } from '../cancel/wait.js';
import { coded, RuntimeClosedError } from '../errors.js';
import { type CloseOptions, closeTimeout } from '../options.js';
import type { Task } from '../tasks/task.js';
import { notATask, TaskHandle } from '../tasks/task-handle.js';
import { within } from '../timeout.js';
import { checkFunction } from '../validate.js';
import { fromFailure } from './failure.js';
import { Names, type Tasks } from './names.js';
import { pack, unpack } from './payload.js';
import { checkQueue, type Request } from './request.js';
import { Submitter } from './submitter.js';

/** Those of BullMQ's `Queue`. Retries are set there, as in `defaultJobOptions: { attempts: 3 }`. */
export interface RemoteOptions extends QueueOptions {
  /** Hears of trouble with the connection, which is retried meanwhile. Default: print it. */
  readonly onError?: ((error: Error) => void) | undefined;
}

/** Spawns tasks on whichever process consumes a queue. It connects at the first spawn, and stays so until `close`. */
export class Remote implements AsyncDisposable {
  readonly #names: Names;
  readonly #connect: () => Submitter;
  #submitter: Submitter | undefined;
  /** Each call under way, and how to reject it. */
  readonly #calls = new Map<Promise<unknown>, (reason: unknown) => void>();
  #isClosing = false;

  /** @internal */
  constructor(names: Names, connect: () => Submitter) {
    this.#names = names;
    this.#connect = connect;
  }

  /** Queues a job and resolves to its task's result. The arguments are copied at the call. It never throws. */
  spawn<Args extends unknown[], Returned>(
    task: Task<Args, Returned>,
    ...args: NoInfer<Args>
  ): Promise<Awaited<Returned>> {
    return new Promise((resolve, reject) => this.#submit(task, args, resolve as (value: unknown) => void, reject));
  }

  /** Refuses further spawns, waits for those made, and disconnects. At the `timeout` they reject; their jobs stay. */
  async close(options: CloseOptions = {}): Promise<void> {
    const timeout = closeTimeout(options);
    this.#isClosing = true;
    await within(timeout, Promise.all(this.#calls.keys()));
    const closed = this.#submitter?.close();
    for (const abandon of this.#calls.values()) abandon(closedError());
    await closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #submit(task: unknown, args: unknown[], resolve: (value: unknown) => void, reject: (reason: unknown) => void): void {
    if (this.#isClosing) throw closedError();
    if (!(task instanceof TaskHandle)) throw notATask(task);
    const [name, request] = this.#requestFor(task, args);
    const sources = [...task.settings.sources, ...sourcesOf(task.settings.isShielded ? SHIELDED : undefined)];
    for (const source of sources) source.throwIfCancelled();
    this.#submitter ??= this.#connect();

    const abandoned = new AbortController();
    const onCancel = (reason: unknown) => {
      reject(reason);
      abandoned.abort();
    };
    const listener = { onCancel };
    for (const source of sources) source.subscribe(listener);
    const call: Promise<unknown> = this.#submitter
      .run(name, request, abandoned.signal, ({ returnvalue, failedReason = '' }) => {
        if (returnvalue) resolve(unpack(returnvalue));
        else reject(fromFailure(failedReason, name));
      })
      .catch(reject)
      .finally(() => {
        for (const source of sources) source.unsubscribe(listener);
        this.#calls.delete(call);
      });
    this.#calls.set(call, onCancel);
  }

  #requestFor(task: TaskHandle, args: unknown[]): [name: string, Request] {
    const [name, bound] = this.#names.nameOf(task);
    const { timeout, priority, key, strand } = task.settings;
    if (strand !== undefined) {
      throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `Task ${name} has a strand, which cannot span processes`);
    }
    return [name, { args: pack([...bound, ...args], 'args', name), options: { timeout, priority, key } }];
  }
}

function closedError(): Error {
  return new RuntimeClosedError('The remote has been closed');
}

/**
 * The producer's side of a queue. `tasks` has the same names as its consumers have.
 *
 * @example
 * await using images = remote('images', { resize }, { connection: { host: 'redis' } });
 * const smaller = await images.spawn(resize, pixels, 640);
 */
export function remote(queueName: string, tasks: Tasks, options: RemoteOptions): Remote {
  checkQueue(queueName, options);
  const { onError = console.error, ...queueOptions } = options;
  checkFunction('options.onError', onError);
  return new Remote(new Names(tasks), () => new Submitter(queueName, queueOptions, onError));
}
