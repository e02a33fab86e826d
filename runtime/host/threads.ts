import { SHARE_ENV, Worker, type WorkerOptions } from 'node:worker_threads';
import { BUILD, CODE_URL } from '../copy.js';
import { fitted } from '../memory-cap.js';
import { OutputLock } from '../output-lock.js';
import { nameOfThread, roll } from '../roll.js';
import type { Launch, ThreadSetup } from '../thread.js';

export const LAUNCH = `${BUILD} launch`;

/** See `Launch`. */
const MAIN_SCRIPT = `
  import { workerData } from 'node:worker_threads';
  const launch = globalThis[Symbol.for(${JSON.stringify(LAUNCH)})] ?? workerData[${JSON.stringify(LAUNCH)}];
  launch.isImporting = true;
  import(${JSON.stringify(CODE_URL)}).then(
    () => launch.begin?.(),
    (thrown) => thrown === launch || process.nextTick(() => { throw thrown; }),
  );`;

/** A `data:` URL, because a thread started from a file dies of an inherited `--input-type`. */
const ENTRY = new URL(`data:text/javascript,${encodeURIComponent(MAIN_SCRIPT)}`);

/** One for all the runtimes that this thread creates. */
export const outputLock = new OutputLock();

export function workerDataFor(setup: ThreadSetup): Record<string, Launch> {
  return { [LAUNCH]: { setup } };
}

/** For a thread that runs no tasks. It has the rest of the environment, which modules bundled with Pilfer may need. */
export function withoutPreloads(env: NodeJS.Dict<string> | typeof SHARE_ENV): WorkerOptions {
  if (env === SHARE_ENV) return { execArgv: [], env };
  const { NODE_OPTIONS: _, ...rest } = env;
  return { execArgv: [], env: rest };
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
    this.worker = new Worker(ENTRY, {
      ...options,
      resourceLimits: fitted(options.resourceLimits),
      argv: process.argv.slice(2),
      workerData: workerDataFor(setup),
    });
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
