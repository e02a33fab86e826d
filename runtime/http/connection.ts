/**
 * Decides when a connection may leave its worker.
 *
 * Node has no public way to say that its parser is between messages: `request.complete` is also true when the first
 * bytes of the next request came in the same packet. So this asks the parser, through two methods that are private.
 *
 * It must not count messages with the parser's `kOnMessageBegin` hook. Node goes on parsing after a failure there, and
 * then aborts the process, so a worker that was terminated in the hook would take every other with it.
 */

import { Buffer } from 'node:buffer';
import { type IncomingMessage, Server as PlainServer, type Server, type ServerResponse } from 'node:http';
import type { Socket } from '../net/socket.js';
import { addon } from '../poller/addon.js';
import { SocketStream } from './socket-stream.js';

interface Parser {
  /** Returns how many bytes it took, or the error that has stopped it. */
  execute(bytes: Buffer): number | Error;
  /** Returns an error if the stream may not end here. Outside a body, it changes nothing. */
  finish(): Error | undefined;
}

export interface Host {
  /** The connection is between requests, and nothing is buffered. */
  onIdle(connection: Connection): void;
  onClose(connection: Connection): void;
}

const { nextTick } = process;
/** A view of some memory, since the parser takes a null pointer for the end of the stream. */
const NO_BYTES = Buffer.from(new ArrayBuffer(1), 0, 0);

function isBetweenMessages(parser: Parser): boolean {
  return parser.execute(NO_BYTES) === 0 && parser.finish() === undefined;
}

function check(connection: Connection): void {
  connection.check();
}

/** One worker's view of an HTTP connection. It can wait for its socket to return from the poller. */
export class Connection extends SocketStream {
  /** The handle under which the socket was left in the poller, while it is away. */
  parkedAs = -1;
  /** Set by `Away`. */
  isStale = false;
  /** Set by `node:http`, and cleared by it at an upgrade. */
  parser: Parser | null = null;
  private answered = 0;
  /** After a request that offers an upgrade, taken or not, the parser reports no errors until it has another. */
  private isParserMute = false;
  private response: ServerResponse | null = null;
  private lastRequest: IncomingMessage | undefined = undefined;
  private endTask: (() => void) | undefined = undefined;

  constructor(
    socket: Socket,
    /** See `Ledger`. */
    readonly birth: number,
    private readonly host: Host,
    server: Server,
  ) {
    super(socket, !(server instanceof PlainServer));
    server.emit('connection', this);
  }

  /** `node:http` keeps the response that is being written here. */
  get _httpMessage(): ServerResponse | null {
    return this.response;
  }

  set _httpMessage(response: ServerResponse | null) {
    this.response = response;
    if (response === null) {
      nextTick(check, this);
    } else {
      this.answered++;
      this.lastRequest = response.req;
      this.isParserMute = response.req.headers.upgrade !== undefined;
    }
  }

  /** Resolves when the socket has left this worker or been closed. */
  visit(socket: Socket, chunk: Buffer | null | undefined): Promise<void> | undefined {
    if (this.destroyed) return undefined;
    this.socket = socket;
    this.parkedAs = -1;
    const ended = new Promise<void>((resolve) => {
      this.endTask = resolve;
    });
    this.deliver(chunk);
    return ended;
  }

  override deliver(chunk: Buffer | null | undefined): void {
    const { answered } = this;
    super.deliver(chunk);
    // The rest of a body that came after its response, or a stray line end.
    if (this.answered === answered && this.response === null) nextTick(check, this);
  }

  check(): void {
    const isIdle =
      this.socket !== undefined &&
      this.response === null &&
      this.parser !== null &&
      this.answered > 0 &&
      this.lastRequest?.complete !== false &&
      this.readableFlowing === true &&
      this.readableLength + this.writableLength === 0 &&
      this.readable &&
      this.writable &&
      !this.isParserMute &&
      isBetweenMessages(this.parser);
    if (isIdle) this.host.onIdle(this);
  }

  leave(): Socket {
    const socket = this.takeSocket() as Socket;
    this.parkedAs = socket.endpoint.handle;
    this.lastRequest = undefined;
    this.endTask?.();
    return socket;
  }

  /** Frees the parser of a connection that is away, and leaves its socket open. */
  forget(): void {
    this.parkedAs = -1;
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error?: Error | null) => void): void {
    if (this.parkedAs >= 0) addon().close(this.parkedAs);
    super._destroy(error, done);
    this.endTask?.();
    this.host.onClose(this);
  }
}
