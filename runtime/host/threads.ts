import { Worker, type WorkerOptions } from 'node:worker_threads';
import type { ThreadSetup } from '../thread.js';

const MAIN_SCRIPT = `
  import ${JSON.stringify(import.meta.url)};
  import { workerData } from 'node:worker_threads';
  workerData.begin?.();`;

/** A `data:` URL, because a thread started from a file dies of an inherited `--input-type`. */
const ENTRY = new URL(`data:text/javascript,${encodeURIComponent(MAIN_SCRIPT)}`);

/** A thread that does not keep the process alive. */
export class Thread {
  readonly worker: Worker;
  /** Resolves, once the thread has gone, to what killed it. */
  readonly exited: Promise<unknown>;
  readonly threadId: number;

  constructor(setup: ThreadSetup, options: WorkerOptions) {
    this.worker = new Worker(ENTRY, { ...options, workerData: { [import.meta.url]: setup } });
    this.threadId = this.worker.threadId;
    this.exited = new Promise((resolve) => {
      let failure: unknown;
      this.worker.on('error', (error) => {
        failure ??= error;
      });
      this.worker.on('exit', (code) => resolve(failure ?? new Error(`The thread exited with code ${code}`)));
    });
    this.worker.unref();
  }

  async stop(): Promise<void> {
    this.worker.terminate();
    // `terminate` takes a reference, and can wait for seconds on a native call.
    this.worker.unref();
    await this.exited;
  }
}
