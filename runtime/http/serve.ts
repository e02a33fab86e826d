import { clearInterval, setInterval } from 'node:timers';
import type { Backend } from '../backend.js';
import { outsideFrames } from '../cancel/ambient.js';
import type { Address, Target } from '../net/address.js';
import { dispatch } from '../net/dispatch.js';
import { NO_ORIGIN, originFor } from '../net/failures.js';
import { type Listener, type ListenOptions, listen, SERVE } from '../net/listener.js';
import type { Socket } from '../net/socket.js';
import { type CloseOptions, closeTimeout } from '../options.js';
import { backendFor } from '../spawn.js';
import { leaveWill } from '../spawning/will.js';
import { Binding } from '../tasks/binding.js';
import type { Task } from '../tasks/task.js';
import { notATask, TaskHandle } from '../tasks/task-handle.js';
import { outsideLocals } from '../tasks/task-local.js';
import { thisWorker } from '../this-worker.js';
import { within } from '../timeout.js';
import type { Loans } from '../transport/loans.js';
import { checkOptions, wrongType } from '../validate.js';
import { spawnDuringImport } from '../worker/modules.js';
import type { App } from './app.js';
import { Ledger } from './ledger.js';
import { closeHttpServer, handleOf, httpConnection, httpRequest, type Plan, startHttpApp, stopApps } from './tasks.js';

export type HttpOptions = Target &
  ListenOptions & {
    /** Called on this thread when a handler throws or rejects, or a worker dies. Default: print the error. */
    readonly onError?: ((error: unknown) => void) | undefined;
  };

/** How late an idle connection's timeout may be. */
const SWEEP_MS = 250;

/** A running HTTP server. It keeps the process alive until it, or its runtime, is closed. */
export class Server implements AsyncDisposable {
  readonly address: Address;
  readonly #listener: Listener;
  readonly #backend: Backend;
  readonly #loans: Loans;
  readonly #ledger = new Ledger();
  #sweeper: NodeJS.Timeout | undefined;
  #key: number | undefined;
  #revokeWill: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(listener: Listener, backend: Backend) {
    this.address = listener.address;
    this.#listener = listener;
    this.#backend = backend;
    this.#loans = backend.spawner.payloads.loans;
  }

  /**
   * Stops accepting, drops idle connections, and resolves when the requests in flight have been answered and the apps
   * have closed. At `timeout` it closes the connections that are left, upgraded ones among them, and resolves.
   */
  async close(options: CloseOptions = {}): Promise<void> {
    const timeout = closeTimeout(options);
    await within(timeout, this.#stop(timeout));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  async start(app: TaskHandle, onError: HttpOptions['onError']): Promise<void> {
    const origin = onError === undefined ? NO_ORIGIN : originFor(onError, this.#backend);
    const plan: Plan = [app, this.#ledger.buffer, this.address, origin];
    const key = this.#loans.lend(Binding.of(plan).snapshot);
    this.#key = key;
    this.#revokeWill = leaveWill(handleOf(closeHttpServer), [key]);
    // First, so that the spare worker, which comes with the poller, gets the app too.
    this.#backend.poller();
    await this.#backend.onEachWorker(handleOf(startHttpApp), [key]);
    const { runtime } = app.settings;
    this.#listener.serve(handleOf(httpConnection).using({ runtime }).bind(key) as never, { onError });
    const reprieve = ({ endpoint }: Socket, unread: Buffer) =>
      dispatch(handleOf(httpRequest).using({ runtime }), [endpoint.handle, origin, unread], [key], false);
    this.#sweeper = setInterval(() => this.#ledger.closeExpired(reprieve), SWEEP_MS).unref();
    const { endpoint } = this.#listener;
    const { onEnd } = endpoint;
    // A runtime closes its listeners.
    endpoint.onEnd = () => {
      onEnd?.();
      if (this.#closing === undefined) this.#stop(Infinity).catch(onError ?? console.error);
    };
  }

  #stop(timeout: number): Promise<void> {
    const key = this.#key;
    clearInterval(this.#sweeper);
    this.#ledger.close();
    const stopped = key === undefined ? Promise.resolve() : stopApps(this.#backend, key, timeout);
    this.#closing ??= stopped.finally(() => {
      this.#revokeWill?.();
      if (key !== undefined) this.#loans.repay(key);
    });
    this.#listener.close();
    return Promise.all([this.#closing, stopped]).then(() => {});
  }
}

/**
 * Serves an app on every worker. `app` runs once on each, and each request goes to whichever worker is free. It
 * resolves when all of them are ready, and rejects if the app fails on any. The host defaults to 127.0.0.1.
 *
 * @example
 * export const app = task(import.meta, () => express().get('/', (_req, res) => res.send('ok')));
 * main(async () => console.log((await serve(app, { port: 3000 })).address));
 */
export async function serve(app: Task<[], App | PromiseLike<App>>, options: HttpOptions): Promise<Server> {
  if (!(app instanceof TaskHandle)) throw notATask(app);
  if (thisWorker.modules?.isImportCalling) throw spawnDuringImport();
  if (typeof options !== 'object' || options === null) throw wrongType('options', 'an object', options);
  const { onError, ...target } = options;
  checkOptions('options', { onError }, SERVE);
  const backend = backendFor(app);
  const server = new Server(await listen(target), backend);
  try {
    // A server outlives its caller, so neither the apps nor the requests take that one's signal or task-locals.
    await outsideFrames(() => outsideLocals(() => server.start(app, onError)));
    return server;
  } catch (error) {
    await server.close({ timeout: 0 });
    throw error;
  }
}
