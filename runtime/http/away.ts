import { clearInterval, setInterval } from 'node:timers';
import { MAX_SOCKETS } from '../poller/addon.js';
import type { Connection } from './connection.js';

/** A connection is forgotten at the second sweep after it left. */
const SWEEP_MS = 1000;

/** The streams and parsers of connections that have lately left this worker, in case their next requests come to it. */
export class Away {
  /** By the socket's slot, which stays the same as it moves. */
  private readonly connections: (Connection | undefined)[] = [];
  private sweeper: NodeJS.Timeout | undefined = undefined;

  add(connection: Connection): void {
    this.remove(connection.parkedAs)?.forget();
    this.connections[connection.parkedAs % MAX_SOCKETS] = connection;
    connection.isStale = false;
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
  }

  /** The connection of a socket that has just been adopted, if this worker has had it lately. */
  take(handle: number, birth: number): Connection | undefined {
    const connection = this.remove(handle);
    if (connection?.birth === birth && !connection.destroyed) return connection;
    connection?.forget();
    return undefined;
  }

  private remove(handle: number): Connection | undefined {
    const slot = handle % MAX_SOCKETS;
    const connection = this.connections[slot];
    if (connection !== undefined) this.connections[slot] = undefined;
    return connection;
  }

  private sweep(): void {
    let isEmpty = true;
    this.connections.forEach((connection, slot) => {
      if (connection?.isStale) {
        this.remove(slot)?.forget();
      } else if (connection !== undefined) {
        connection.isStale = true;
        isEmpty = false;
      }
    });
    if (!isEmpty) return;
    clearInterval(this.sweeper);
    this.sweeper = undefined;
  }
}
