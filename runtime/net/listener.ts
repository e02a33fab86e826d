import { throwIfCancelled, type WaitOptions } from '../cancel/wait.js';
import { coded } from '../errors.js';
import { keepAlive } from '../host/keep-alive.js';
import { addon, Flag } from '../poller/addon.js';
import { backendFor } from '../spawn.js';
import type { Task } from '../tasks/task.js';
import { notATask, TaskHandle } from '../tasks/task-handle.js';
import { type Checks, checkFunction, checkOptions } from '../validate.js';
import { acceptFrom, backOff, isExhaustion } from './accepting.js';
import { type Address, attemptedAt, openFor, placesOf, settingsOf, type Target } from './address.js';
import { driver } from './driver.js';
import type { Endpoint } from './endpoint.js';
import { NO_ORIGIN, originFor } from './failures.js';
import type { Operation } from './operation.js';
import { applyOptions, BIND, type BindOptions, checkPositive, SOCKET, type SocketOptions } from './options.js';
import { Resource } from './resource.js';
import { startServing } from './serving.js';
import { Socket } from './socket.js';

/** Accepted connections inherit the socket options. */
export interface ListenOptions extends SocketOptions, BindOptions {
  /** How many connections may wait to be accepted. Default: the system's limit. */
  readonly backlog?: number | undefined;
}

export interface ServeOptions {
  /**
   * Called on this thread when a connection's task fails, handed-off ones included, and when descriptors run out.
   * Default: print the error.
   */
  readonly onError?: ((error: unknown) => void) | undefined;
}

const LISTEN: Checks<ListenOptions> = { ...SOCKET, ...BIND, backlog: checkPositive };
/** @internal */
export const SERVE: Checks<ServeOptions> = {
  onError: checkFunction,
};
/** The kernel lowers it to its own limit. */
const LONGEST_BACKLOG = 65535;

/** Accepts TCP or Unix connections. It keeps the process alive until it is closed. */
export class Listener extends Resource implements AsyncIterable<Socket> {
  readonly address = this.addressOf('local') as Address;
  private isServing = false;
  private readonly accepting: Operation<Socket> = {
    attempt: () => {
      this.checkNotServing();
      const handle = acceptFrom(this.endpoint.handle);
      return handle === undefined ? undefined : new Socket(handle);
    },
  };

  /** @internal */
  constructor(endpoint: Endpoint) {
    super(endpoint);
    keepAlive(this, true);
    endpoint.onEnd = () => keepAlive(this, false);
  }

  /** When descriptors run out it rejects (`EMFILE`), after a pause, so that a loop which tries again does not spin. */
  accept(options?: WaitOptions): Promise<Socket> {
    return this.endpoint.run(Flag.Readable, this.accepting, options).catch(async (error) => {
      if (isExhaustion(error)) await backOff();
      throw error;
    });
  }

  /** Never waits: `undefined` if no connection does. */
  tryAccept(): Socket | undefined {
    return this.endpoint.tryNow(Flag.Readable, this.accepting);
  }

  /**
   * Starts `task(socket)` for each connection, on whichever worker is free, until the listener or the runtime closes.
   * The socket closes when its task ends, unless it was moved or handed off.
   *
   * @example
   * listener.serve(echo, { onError: (error) => log.warn(error) });
   */
  serve(task: Task<[Socket]>, options: ServeOptions = {}): void {
    if (!(task instanceof TaskHandle)) throw notATask(task);
    if (task.settings.sources.length > 0) {
      throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', 'A served task cannot have a signal; close the listener instead');
    }
    checkOptions('options', options, SERVE);
    const handle = this.endpoint.openHandle();
    this.checkNotServing();
    if (this.endpoint.isWaiting(Flag.Readable)) {
      throw coded(Error, 'ERR_SOCKET_BUSY', 'A listener cannot be served while an accept is pending');
    }
    const origin = options.onError === undefined ? NO_ORIGIN : originFor(options.onError, backendFor(task));
    this.endpoint.watchForClose();
    const stop = startServing(handle, origin, task);
    this.endpoint.onEnd = () => {
      keepAlive(this, false);
      stop();
    };
    this.isServing = true;
  }

  /** Ends when the listener is closed. While descriptors are short, connections wait in the backlog. */
  async *[Symbol.asyncIterator](): AsyncIterator<Socket, undefined> {
    while (!this.closed) {
      const socket = await this.accept().catch((error) => {
        throwIfCancelled(undefined);
        if (!this.closed && !isExhaustion(error)) throw error;
      });
      if (socket !== undefined) yield socket;
    }
  }

  private checkNotServing(): void {
    if (this.isServing) throw coded(Error, 'ERR_ALREADY_SERVING', 'The listener is being served');
  }
}

/**
 * Listens on a TCP port, or on a Unix socket's path, whose file is removed at `close`. Port 0 takes any free one.
 *
 * @example
 * const listener = await listen({ port: 0 });
 * listener.serve(echo);
 */
export async function listen(address: Target & ListenOptions, options: ListenOptions = {}): Promise<Listener> {
  const settings = settingsOf(address, options, LISTEN);
  const { noDelay = true, ipv6Only = false, backlog = LONGEST_BACKLOG } = settings;
  const [place] = await placesOf(settings);
  // Now, while there are descriptors to make it with.
  driver();
  const listening = await openFor(place, false, ({ handle }) => {
    applyOptions(handle, place, { ...settings, noDelay, ipv6Only, reuseAddress: true });
    attemptedAt(place, addon().bind(handle, ...place), 'listen');
    attemptedAt(place, addon().listen(handle, backlog), 'listen');
  });
  return new Listener(listening);
}
