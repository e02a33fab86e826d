/**
 * Decides when a connection may leave its worker.
 *
 * Node has no public way to say that its parser is between messages: `request.complete` is also true when the first
 * bytes of the next request came in the same packet. So this counts the messages that the parser begins and the
 * responses that it is given, through two hooks that are private. Should a version of Node stop calling either, the
 * counts never agree, and the connection just stays where it is.
 */

import type { Buffer } from 'node:buffer';
import { type IncomingMessage, Server as PlainServer, type Server, type ServerResponse } from 'node:http';
import type { Socket } from '../net/socket.js';
import { addon } from '../poller/addon.js';
import { SocketStream } from './socket-stream.js';

interface Parser {
  readonly constructor: { readonly kOnMessageBegin?: number };
  readonly socket: unknown;
  [hook: number]: unknown;
}

export interface Host {
  /** The connection is between requests, and nothing is buffered. */
  onIdle(connection: Connection): void;
  onClose(connection: Connection): void;
}

const { nextTick } = process;

/** Parsers are pooled, so this one may be somebody else's by now. */
function onMessageBegin(this: Parser): void {
  if (this.socket instanceof Connection) this.socket.begun++;
}

function check(connection: Connection): void {
  connection.check();
}

/** One worker's view of an HTTP connection. It can wait for its socket to return from the poller. */
export class Connection extends SocketStream {
  begun = 0;
  /** The handle under which the socket was left in the poller, while it is away. */
  parkedAs = -1;
  /** Set by `Away`. */
  isStale = false;
  /** Set by `node:http`, and cleared by it at an upgrade. */
  parser: Parser | null = null;
  private answered = 0;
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
    const hook = this.parser?.constructor.kOnMessageBegin;
    if (this.parser !== null && hook !== undefined) this.parser[hook] = onMessageBegin;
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
      this.begun === this.answered &&
      this.begun > 0 &&
      this.lastRequest?.complete !== false &&
      this.readableFlowing === true &&
      this.readableLength + this.writableLength === 0 &&
      this.readable &&
      this.writable;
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
