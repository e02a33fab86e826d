import type { MessagePort, Transferable } from 'node:worker_threads';
import { type Arena, PerThread } from '../arena.js';
import { weighAll } from './ballast.js';
import { drain } from './drain.js';
import type { Connection, Eviction, Lendable, Parcel, ToBroker } from './protocol.js';
import { sendReply } from './reply-port.js';

interface Loan {
  readonly item: Lendable;
  readonly lenders: Set<MessagePort>;
  readonly borrowers: Set<MessagePort>;
}

/**
 * Holds what only a port can carry until its receiver is known. A stealable task has no receiver when it is spawned,
 * and its spawner may be computing when it is claimed, so the holder must be a thread that runs no user code.
 */
export class Broker {
  private readonly arena: Arena;
  private readonly supervisor: MessagePort;
  private readonly connections = new Set<Connection>();
  private readonly parcels = new Map<number, Parcel>();
  private readonly loans = new Map<number, Loan>();

  /** `supervisor` delivers a `Connection` for each thread. `onBlocking` gets their lines to the blocking pool. */
  constructor(
    arena: Arena,
    supervisor: MessagePort,
    private readonly onBlocking: (port: MessagePort) => void,
  ) {
    this.arena = arena;
    this.supervisor = supervisor;
    supervisor.on('message', (connection: Connection) => this.connect(connection));
  }

  private connect(connection: Connection): void {
    this.connections.add(connection);
    connection.port.on('message', (message: ToBroker) => this.handle(connection, message));
  }

  /** Connections are in the order that they were made, so these are all dead. */
  private forgetPredecessors(heir: Connection): void {
    for (const connection of this.connections) {
      if (connection === heir) return;
      if (connection.thread !== heir.thread) continue;
      drain(connection.port, (message: ToBroker) => this.handle(connection, message));
      this.connections.delete(connection);
      for (const [key, loan] of this.loans) {
        loan.borrowers.delete(connection.port);
        this.withdraw(key, connection.port);
      }
    }
  }

  private handle(from: Connection, message: ToBroker): void {
    if (message.kind === 'blocking') {
      this.onBlocking(message.port);
      return;
    }
    if (message.kind === 'inherited') {
      this.forgetPredecessors(from);
      return;
    }
    const { key } = message;
    switch (message.kind) {
      case 'deposit':
        weighAll(message.parcel);
        this.parcels.set(key, message.parcel);
        break;
      case 'collect':
      case 'discard': {
        const parcel = this.find(this.parcels, key);
        this.parcels.delete(key);
        if (message.kind === 'collect') this.reply(from, parcel, parcel?.transfers);
        break;
      }
      case 'lend': {
        const loan = this.loans.get(key) ?? { item: message.item, lenders: new Set(), borrowers: new Set() };
        weighAll(message.item);
        loan.lenders.add(from.port);
        this.loans.set(key, loan);
        break;
      }
      case 'borrow': {
        const loan = this.find(this.loans, key);
        loan?.borrowers.add(from.port);
        this.reply(from, loan?.item);
        break;
      }
      case 'withdraw':
        this.withdraw(key, from.port);
    }
  }

  /** A thing is posted before its key is published, so if it is not here it is waiting on one of the ports. */
  private find<T>(store: Map<number, T>, key: number): T | undefined {
    if (!store.has(key)) {
      drain(this.supervisor, (connection: Connection) => this.connect(connection));
      for (const from of this.connections) drain(from.port, (message: ToBroker) => this.handle(from, message));
    }
    return store.get(key);
  }

  private withdraw(key: number, lender: MessagePort): void {
    const loan = this.loans.get(key);
    if (!loan?.lenders.delete(lender) || loan.lenders.size > 0) return;
    this.loans.delete(key);
    for (const borrower of loan.borrowers) borrower.postMessage({ kind: 'evict', key } satisfies Eviction);
  }

  private reply(to: Connection, content: Parcel | Lendable | undefined, transfers?: Transferable[]): void {
    sendReply(to.port, this.arena.memory, this.arena.of(to.thread, PerThread.Replies), content, transfers);
  }
}
