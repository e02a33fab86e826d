import { constants } from 'node:buffer';
import type { Duplex } from 'node:stream';
import { checkSignal, SHIELDED, type WaitOptions } from '../cancel/wait.js';
import { commit, describe, type Releases, registerHandle } from '../codec/handles.js';
import { Refusal } from '../codec/refusal.js';
import { coded, codeOf } from '../errors.js';
import { addon, Flag, NO_PORT } from '../poller/addon.js';
import { check } from '../poller/system-error.js';
import type { Task } from '../tasks/task.js';
import { notATask, TaskHandle } from '../tasks/task-handle.js';
import { type Checks, checkBoolean, checkNumber, checkOptions, wrongType } from '../validate.js';
import type { Address } from './address.js';
import { type Bytes, delimiterBytes, toBytes } from './bytes.js';
import { dispatch } from './dispatch.js';
import { Endpoint, State } from './endpoint.js';
import { Chunks, Inbox } from './inbox.js';
import { DONE } from './operation.js';
import { applyOptions, checkPositive, SOCKET, type SocketOptions } from './options.js';
import { Resource } from './resource.js';
import { release } from './shared-poller.js';
import { toStream } from './stream.js';
import { Write } from './write.js';

/** @internal */
export type Description = readonly [handle: number, origin: number, unread: Buffer | undefined];

export interface ReadUntilOptions extends WaitOptions {
  /** The longest piece allowed, its delimiter included. Default: 1 MiB. */
  readonly maxBytes?: number | undefined;
}

export interface PipeOptions extends WaitOptions {
  /** Whether to shut down the destination's writing side at the end. Default: true. */
  readonly end?: boolean | undefined;
}

const READ_UNTIL: Checks<ReadUntilOptions> = { signal: checkSignal, maxBytes: checkPositive };
const PIPE: Checks<PipeOptions> = { signal: checkSignal, end: checkBoolean };
const DEFAULT_MAX_BYTES = 2 ** 20;

/**
 * A TCP or Unix connection. Reads run in the order of their calls, and so do writes. Passing a socket to a task, or
 * returning it from one, moves it there with its unread bytes.
 *
 * @example
 * using socket = await connect({ port: 6379 });
 * await socket.write('PING\r\n');
 * console.log(String(await socket.readUntil('\r\n')));
 */
export class Socket extends Resource implements AsyncIterable<Buffer> {
  /** @internal Settles when a hand-off or a close that had to wait for writes has happened. */
  flushing: Promise<void> | undefined = undefined;
  private readonly inbox: Inbox;
  private readonly origin: number;

  /** @internal `origin` says where its tasks' failures go. */
  constructor(handle: number | Endpoint, origin = 0, unread?: Buffer) {
    super(typeof handle === 'number' ? new Endpoint(handle) : handle);
    this.inbox = new Inbox(this.endpoint, unread);
    this.origin = origin;
  }

  /** `undefined` once the connection is gone. */
  get remoteAddress(): Address | undefined {
    return this.addressOf('remote');
  }

  get localAddress(): Address | undefined {
    return this.addressOf('local');
  }

  /** The next bytes to arrive, or `null` at the end. */
  read(options?: WaitOptions): Promise<Buffer | null> {
    return this.endpoint.run(Flag.Readable, this.inbox, options);
  }

  /** Rejects with `ERR_UNEXPECTED_EOF` if the stream ends first. The bytes that did come can still be read. */
  readExact(count: number, options?: WaitOptions): Promise<Buffer> {
    return rejecting(() => {
      checkNumber('count', count, 0, constants.MAX_LENGTH, true);
      return this.endpoint.run(Flag.Readable, this.inbox.exactly(count), options);
    });
  }

  /**
   * The bytes up to and including the delimiter, or `null` at a clean end. It rejects, consuming nothing, with
   * `ERR_UNEXPECTED_EOF` on a partial last piece and with `ERR_READ_LIMIT` past `maxBytes`.
   */
  readUntil(delimiter: Bytes, options?: ReadUntilOptions): Promise<Buffer | null> {
    return rejecting(() => {
      const bytes = delimiterBytes(delimiter);
      if (bytes.length === 0) throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', 'delimiter must not be empty');
      if (options !== undefined) checkOptions('options', options, READ_UNTIL);
      return this.endpoint.run(Flag.Readable, this.inbox.until(bytes, options?.maxBytes ?? DEFAULT_MAX_BYTES), options);
    });
  }

  /**
   * Resolves when the kernel has all of `data`, which must not change until then. Cancelling a write that is partly
   * sent shuts down the writing side. With over 64 MiB waiting already, it rejects with `ERR_WRITE_QUEUE_FULL`.
   */
  write(data: Bytes, options?: WaitOptions): Promise<void> {
    return rejecting(() => this.endpoint.run(Flag.Writable, this.writeOf(data), options));
  }

  /** Never waits: `undefined` if nothing has arrived. A poller does not know of bytes that `readUntil` left unread. */
  tryRead(): Buffer | null | undefined {
    this.endpoint.seemsEmpty = false;
    return this.endpoint.tryNow(Flag.Readable, this.inbox);
  }

  /** Never waits. Returns how many bytes the kernel took, which may be none. */
  tryWrite(data: Bytes): number {
    const write = this.writeOf(data);
    this.endpoint.tryNow(Flag.Writable, write);
    return write.sent;
  }

  /** Copies everything to `other`, at the pace at which it is taken, and resolves to the number of bytes. */
  async pipeTo(other: Socket, options: PipeOptions = {}): Promise<number> {
    if (!(other instanceof Socket)) throw wrongType('other', 'a Socket', other);
    checkOptions('options', options, PIPE);
    let total = 0;
    for (let chunk = await this.read(options); chunk !== null; chunk = await this.read(options)) {
      await other.write(chunk, options);
      total += chunk.length;
    }
    if (options.end !== false) await other.shutdown(options);
    return total;
  }

  /** Ends the writing side, after the writes already made. Reading goes on. */
  async shutdown(options?: WaitOptions): Promise<void> {
    const attempt = () => check(addon().shutdown(this.endpoint.handle), 'shutdown');
    await this.endpoint.run(Flag.Writable, { attempt }, options).catch((error) => {
      // Both sides have finished already.
      if (codeOf(error) !== 'ENOTCONN') throw error;
    });
  }

  /** Closes at once, dropping what is unsent. A TCP peer gets `ECONNRESET`. */
  reset(): void {
    if (!this.closed) addon().setOption(this.endpoint.handle, 'linger', 0);
    this.close();
  }

  setOptions(options: SocketOptions): void {
    checkOptions('options', options, SOCKET);
    const { host = '', port = NO_PORT } = this.localAddress ?? {};
    applyOptions(this.endpoint.openHandle(), [host, port], options);
  }

  /** A Node stream over this socket, for `node:tls` and the like. Destroying it closes the socket. */
  toStream(): Duplex {
    this.endpoint.openHandle();
    return toStream(this);
  }

  /**
   * Gives the socket back to the poller, once its writes are done. When it is next readable, `task(socket, ...args)`
   * starts on whichever worker is free, and the socket closes when that ends, unless it is moved or handed off again.
   *
   * @example
   * const echo = task(import.meta, async (socket: Socket): Promise<void> => {
   *   const chunk = await socket.read();
   *   if (chunk === null) return;
   *   await socket.write(chunk);
   *   socket.handOff(echo);
   * });
   */
  handOff<Args extends unknown[]>(task: Task<[Socket, ...Args]>, ...args: NoInfer<Args>): void {
    const { endpoint } = this;
    if (!(task instanceof TaskHandle)) throw notATask(task);
    endpoint.openHandle();
    if (endpoint.isWaiting(Flag.Readable)) {
      throw coded(Error, 'ERR_SOCKET_BUSY', 'A socket cannot be handed off while a read is pending');
    }
    this.afterWrites(() => {
      endpoint.leave();
      dispatch(task, this.description(), args, this.inbox.unread === undefined);
    });
    endpoint.state = State.Moved;
  }

  /** Leaving the loop early leaves the socket open. */
  [Symbol.asyncIterator](): AsyncIterator<Buffer, undefined> {
    return new Chunks(this.inbox);
  }

  /** @internal */
  afterWrites(then: () => void): Promise<void> | undefined {
    if (this.endpoint.isWaiting(Flag.Writable)) {
      this.flushing = this.endpoint.run(Flag.Writable, { attempt: () => DONE }, SHIELDED).then(then, () => {});
    } else {
      then();
    }
    return this.flushing;
  }

  /** @internal */
  [describe](): readonly [string, Description] {
    const { endpoint } = this;
    if (this.closed) throw new Refusal(`the socket has ${endpoint.state === State.Moved ? 'moved' : 'been closed'}`);
    if (endpoint.isWaiting(Flag.Readable) || endpoint.isWaiting(Flag.Writable)) {
      throw new Refusal('the socket has a read or a write pending');
    }
    return ['Socket', this.description()];
  }

  /** @internal Once the socket has been adopted this handle is stale, so only an undelivered one is closed. */
  [commit](releases?: Releases): () => void {
    const { handle } = this.endpoint;
    this.endpoint.leave();
    if (releases === undefined) release(handle);
    else releases.push(() => release(handle));
    return () => addon().close(handle);
  }

  private description(): Description {
    return [this.endpoint.handle, this.origin, this.inbox.unread];
  }

  private writeOf(data: Bytes): Write {
    return new Write(this.endpoint.handle, toBytes('data', data));
  }
}

/** As an `async` function would, without the two further turns of the microtask queue. */
function rejecting<Value>(start: () => Promise<Value>): Promise<Value> {
  try {
    return start();
  } catch (error) {
    return Promise.reject(error);
  }
}

// One that was closed on its way arrives closed.
registerHandle<Description>('Socket', ([handle, origin, unread]) => {
  const socket = new Socket(addon().adopt(handle), origin, unread);
  if (socket.endpoint.handle < 0) socket.close();
  return socket;
});
