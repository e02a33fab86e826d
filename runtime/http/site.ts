import { Server as PlainServer, type Server } from 'node:http';
import { clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } from 'node:timers';
import type { TLSSocket } from 'node:tls';
import { Latch } from '../latch.js';
import type { Address } from '../net/address.js';
import { report } from '../net/failures.js';
import type { Socket } from '../net/socket.js';
import type { Prepared } from './app.js';
import { Away } from './away.js';
import { Connection, type Host } from './connection.js';
import { guard } from './guard.js';
import { type Ledger, Waits } from './ledger.js';
import { familyOf } from './socket-stream.js';

/** While closing, how often to look for TLS connections that have become idle. */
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
  readonly address: Address;
  /** Where failures go. */
  readonly origin: number;
  /** Leaves a socket in the poller, to start a task when it is readable. */
  park(socket: Socket): void;
}

/** A TLS socket can ask only a native one for its addresses. */
function copyAddresses(secure: TLSSocket): void {
  const raw = (secure as { _handle?: { _parentWrap?: { stream?: Connection } } })._handle?._parentWrap?.stream;
  for (const field of ADDRESS_FIELDS) Object.defineProperty(secure, field, { value: raw?.[field] });
}

/** One worker's instance of an app, and the connections that it has. */
export class Site implements Host {
  private readonly server: Server;
  /** Every connection that has a stream here. */
  private readonly connections = new Set<Connection>();
  private readonly away = new Away();
  /** Those that have come since the event loop last turned. */
  private readonly arrivals: Connection[] = [];
  private closing: Promise<void> | undefined = undefined;
  private readonly emptied = new Latch<void>();

  constructor(
    private readonly app: Prepared,
    private readonly setup: SiteSetup,
  ) {
    const { server } = app;
    const { address, origin } = setup;
    this.server = server;
    guard(server, (error) => report(origin, error));
    server.prependListener('secureConnection', copyAddresses);
    server.address = () =>
      address.path ?? { address: address.host, family: familyOf(address) as string, port: address.port };
    // This starts the header and request timeouts.
    server.emit('listening');
  }

  /** Takes a new connection. Until it has something to say, it need not belong to any worker. */
  open(socket: Socket): Promise<void> | undefined {
    const { server } = this;
    const mayWait = this.allowsMoves && server.timeout === 0 && server.listenerCount('connection') === 1;
    if (!mayWait) return this.admit(undefined, socket, undefined);
    const chunk = read(socket);
    if (chunk !== undefined) return this.admit(undefined, socket, chunk);
    const timeouts = [server.headersTimeout, server.requestTimeout].filter((ms) => ms > 0);
    this.park(socket, Waits.ForFirstRequest, timeouts.length === 0 ? 0 : Math.min(...timeouts));
    return undefined;
  }

  /** Takes a connection that has become readable. */
  resume(socket: Socket): Promise<void> | undefined {
    return this.admit(this.away.take(socket.endpoint.handle), socket, read(socket));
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
    const connection = known ?? new Connection(socket, this, this.server);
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

  private async finish(): Promise<void> {
    const closeIdle = () => this.server.closeIdleConnections();
    const timer = setInterval(closeIdle, CLOSING_MS);
    closeIdle();
    if (this.connections.size > 0) await this.emptied.promise;
    clearInterval(timer);
    await this.app.close();
  }
}

/** An idle connection that its client has reset has simply ended. */
function read(socket: Socket): Buffer | null | undefined {
  try {
    return socket.tryRead();
  } catch {
    return null;
  }
}
