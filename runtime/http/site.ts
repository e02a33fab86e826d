import { Server as PlainServer, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } from 'node:timers';
import type { TLSSocket } from 'node:tls';
import { report } from '../net/failures.js';
import type { Socket } from '../net/socket.js';
import type { Prepared } from './app.js';
import { Away } from './away.js';
import { Connection, type Host } from './connection.js';
import { guard } from './guard.js';
import { type Ledger, readIdle, Waits } from './ledger.js';

/** While closing, how often to look for idle ones among the connections that cannot move. */
const CLOSING_MS = 20;
const ADDRESS_FIELDS = [
  'remoteAddress',
  'remotePort',
  'remoteFamily',
  'localAddress',
  'localPort',
  'localFamily',
] as const;

export interface SiteSetup {
  readonly ledger: Ledger;
  /** Where failures go. */
  readonly origin: number;
  /** Leaves a socket in the poller, to start a task when it is readable. */
  park(socket: Socket): void;
}

/** A stream as `node:http` marks it. An upgraded one has no parser. */
type Parsed = Duplex & { readonly parser?: unknown; readonly _httpMessage?: unknown };

/** One worker's instance of an app, and the connections that it has. */
export class Site implements Host {
  private readonly server: Server;
  /** Every connection that has a stream here. */
  private readonly connections = new Set<Connection>();
  private readonly secured = new WeakMap<Connection, TLSSocket>();
  private readonly away = new Away();
  /** Those that have come since the event loop last turned. */
  private readonly arrivals: Connection[] = [];
  private closing: Promise<void> | undefined = undefined;
  private readonly emptied = Promise.withResolvers<void>();

  constructor(
    private readonly app: Prepared,
    private readonly setup: SiteSetup,
  ) {
    const { server } = app;
    this.server = server;
    guard(server, (error) => report(setup.origin, error));
    server.prependListener('secureConnection', this.onSecured);
  }

  /** Takes a new connection. Until it has something to say, it need not belong to any worker. */
  open(socket: Socket): Promise<void> | undefined {
    const { server } = this;
    this.setup.ledger.noteBirth(socket.endpoint.handle);
    const mayWait = this.allowsMoves && server.timeout === 0 && server.listenerCount('connection') === 1;
    if (!mayWait) return this.admit(undefined, socket, undefined);
    const chunk = readIdle(socket);
    if (chunk !== undefined) return this.admit(undefined, socket, chunk);
    const timeouts = [server.headersTimeout, server.requestTimeout].filter((ms) => ms > 0);
    this.park(socket, Waits.ForFirstRequest, timeouts.length === 0 ? 0 : Math.min(...timeouts));
    return undefined;
  }

  /** Takes a connection that has become readable. */
  resume(socket: Socket): Promise<void> | undefined {
    const { handle } = socket.endpoint;
    return this.admit(this.away.take(handle, this.setup.ledger.birthOf(handle)), socket, readIdle(socket));
  }

  onIdle(connection: Connection): void {
    if (!this.allowsMoves) return;
    const socket = connection.leave();
    this.away.add(connection);
    if (!this.park(socket, Waits.ForNextRequest, connection.timeout)) connection.destroy();
  }

  onClose(connection: Connection): void {
    this.connections.delete(connection);
    if (this.closing !== undefined && this.connections.size === 0) this.emptied.resolve();
  }

  /** Resolves when the last connection has closed, which is by `timeout`, and then the app has. */
  async close(timeout: number): Promise<void> {
    const cutOff = () => {
      for (const connection of this.connections) connection.destroy();
    };
    const timer = timeout === Infinity ? undefined : setTimeout(cutOff, timeout);
    this.closing ??= this.finish();
    await this.closing.finally(() => clearTimeout(timer));
  }

  /** Node counts a connection's requests in its stream, and announces a timeout with it. */
  private get allowsMoves(): boolean {
    const { server } = this;
    return server instanceof PlainServer && !server.maxRequestsPerSocket && server.listenerCount('timeout') === 0;
  }

  private admit(
    known: Connection | undefined,
    socket: Socket,
    chunk: Buffer | null | undefined,
  ): Promise<void> | undefined {
    if (known === undefined && (chunk === null || this.closing !== undefined)) return undefined;
    const connection =
      known ?? new Connection(socket, this.setup.ledger.birthOf(socket.endpoint.handle), this, this.server);
    if (known === undefined && !connection.destroyed) this.connections.add(connection);
    if (this.arrivals.push(connection) === 1) setImmediate(this.settleArrivals);
    return connection.visit(socket, chunk);
  }

  private readonly settleArrivals = (): void => {
    for (const connection of this.arrivals) connection.settle();
    this.arrivals.length = 0;
  };

  private park(socket: Socket, waits: Waits, ms: number): boolean {
    const isEntered = this.setup.ledger.enter(socket.endpoint.handle, waits, ms);
    if (isEntered) this.setup.park(socket);
    else socket.close();
    return isEntered;
  }

  /** A TLS socket can ask only a native one for its addresses. */
  private readonly onSecured = (secure: TLSSocket): void => {
    const raw = (secure as { _handle?: { _parentWrap?: { stream?: Connection } } })._handle?._parentWrap?.stream;
    if (raw === undefined) return;
    raw.isShakingHands = false;
    this.secured.set(raw, secure);
    for (const field of ADDRESS_FIELDS) Object.defineProperty(secure, field, { value: raw[field] });
  };

  /** Node's `closeIdleConnections` would cut off a response that has ended but is still being sent. */
  private readonly closeIdle = (): void => {
    const isPlain = this.server instanceof PlainServer;
    for (const connection of this.connections) {
      const stream: Parsed | undefined = isPlain ? connection : this.secured.get(connection);
      if (stream === undefined || (stream.parser && !stream._httpMessage)) (stream ?? connection).destroy();
    }
  };

  private async finish(): Promise<void> {
    const timer = setInterval(this.closeIdle, CLOSING_MS);
    const emptied = this.emptied.promise.then(() => clearInterval(timer));
    this.closeIdle();
    if (this.connections.size === 0) this.emptied.resolve();
    await Promise.resolve(this.app.close(emptied)).finally(() => emptied);
  }
}
