import { Worker, type WorkerOptions } from 'node:worker_threads';
import { OutputLock } from '../output-lock.js';
import { nameOfThread, roll } from '../roll.js';
import type { ThreadSetup } from '../thread.js';

const MAIN_SCRIPT = `
  import ${JSON.stringify(import.meta.url)};
  import { workerData } from 'node:worker_threads';
  workerData.begin?.();`;

/** A `data:` URL, because a thread started from a file dies of an inherited `--input-type`. */
const ENTRY = new URL(`data:text/javascript,${encodeURIComponent(MAIN_SCRIPT)}`);

/** One for all the runtimes that this thread creates. */
export const outputLock = new OutputLock();

export function workerDataFor(setup: ThreadSetup): object {
  return { [import.meta.url]: setup };
}

/** Resolves, once the thread has gone and is off the roll, to what killed it. */
export function exitOf(worker: Worker): Promise<unknown> {
  const name = nameOfThread(worker.threadId);
  return new Promise((resolve) => {
    let failure: unknown;
    worker.on('error', (error) => {
      failure ??= error;
    });
    worker.on('exit', (code) => {
      roll().strike(name);
      resolve(failure ?? new Error(`The thread exited with code ${code}`));
    });
  });
}

/** A thread that does not keep the process alive. */
export class Thread {
  readonly worker: Worker;
  readonly exited: Promise<unknown>;
  readonly threadId: number;

  constructor(setup: ThreadSetup, options: WorkerOptions) {
    this.worker = new Worker(ENTRY, { ...options, workerData: workerDataFor(setup) });
    this.threadId = this.worker.threadId;
    this.exited = exitOf(this.worker);
    this.worker.unref();
  }

  async stop(): Promise<void> {
    this.worker.terminate();
    // `terminate` takes a reference, and can wait for seconds on a native call.
    this.worker.unref();
    await this.exited;
  }
}
