import type { Transferable } from 'node:worker_threads';
import { Memory } from '../../../scheduler/memory.js';
import type { Described } from '../../codec/handles.js';
import { joinRoll, roll } from '../../roll.js';
import { weighAll } from '../../transport/ballast.js';
import { drain } from '../../transport/drain.js';
import { dropMovers } from '../../transport/outcome.js';
import { sendReply } from '../../transport/reply-port.js';
import {
  CALLER,
  type Connection,
  type Declaration,
  type DepotSetup,
  type Reply,
  type ToDepot,
  WORD,
} from './protocol.js';
import { Shelves } from './shelves.js';

/**
 * Holds the messages that do not fit in their ring, and the values declared with `shared`, on a thread that runs no user
 * code. Unlike a runtime's broker it serves the whole process, since a channel may join two runtimes or outlive one.
 */
export class Depot {
  private readonly connections = new Set<Connection>();
  private readonly shelves = new Shelves(() => this.threads());
  private readonly declarations = new Map<string, Declaration>();
  /** For each name that is not yet declared, the thread that is creating its value, then those that are waiting. */
  private readonly claims = new Map<string, Connection[]>();
  /** The handles in the message that each thread last collected, which it may die before it takes. */
  private readonly collected = new WeakMap<Connection, readonly Described[]>();

  constructor({ port, replies, roll }: DepotSetup) {
    joinRoll(roll);
    this.connect({ port, replies });
  }

  private connect(connection: Connection): void {
    this.connections.add(connection);
    connection.port.on('message', (message: ToDepot) => this.handle(connection, message));
    connection.port.on('close', () => {
      // A line closes when its thread has gone.
      const name = callerOn(connection);
      if (name !== 0) roll().strike(name);
      this.connections.delete(connection);
      this.shelves.hear(connection, []);
      dropMovers(this.collected.get(connection) ?? []);
      for (const name of this.claims.keys()) this.giveUp(name, connection);
    });
  }

  private handle(from: Connection, message: ToDepot): void {
    switch (message.kind) {
      case 'connect':
        this.connect(message.connection);
        break;
      case 'deposit':
        weighAll(message.sealed);
        this.shelves.of(message.ring, message.buffer).set(message.index, message.sealed);
        break;
      case 'claim':
        this.claim(message.name, from);
        break;
      case 'declare':
        if (message.declaration === undefined) this.giveUp(message.name, from);
        else this.declare(message.name, message.declaration);
        break;
      case 'holding':
        this.shelves.hear(from, message.rings);
        break;
      default:
        this.retrieve(from, message.kind, message.ring, message.index);
    }
  }

  private catchUp(): void {
    for (const from of this.connections) drain(from.port, (message: ToDepot) => this.handle(from, message));
  }

  /** A line that no thread has taken up holds nothing, and would never answer. */
  private threads(): Connection[] {
    this.catchUp();
    return [...this.connections].filter((connection) => callerOn(connection) !== 0);
  }

  private retrieve(from: Connection, how: 'collect' | 'read' | 'discard', ring: string, index: number): void {
    // A message is posted before its index is published, so if it is not here it is waiting on one of the ports.
    if (this.shelves.get(ring, index) === undefined) this.catchUp();
    const sealed = this.shelves.get(ring, index);
    if (how !== 'read') this.shelves.delete(ring, index);
    if (how === 'collect') this.collected.set(from, sealed?.movers ?? []);
    if (how !== 'discard') reply(from, sealed, how === 'collect' && sealed ? [sealed.body, ...sealed.transfers] : []);
  }

  private claim(name: string, from: Connection): void {
    const declaration = this.declarations.get(name);
    const claimants = this.claims.get(name);
    if (claimants !== undefined) {
      claimants.push(from);
      return;
    }
    if (declaration === undefined) this.claims.set(name, [from]);
    reply(from, declaration);
  }

  private declare(name: string, declaration: Declaration): void {
    this.declarations.set(name, declaration);
    for (const waiter of this.claims.get(name)?.slice(1) ?? []) reply(waiter, declaration);
    this.claims.delete(name);
  }

  private giveUp(name: string, from: Connection): void {
    const claimants = this.claims.get(name) ?? [];
    const others = claimants.filter((claimant) => claimant !== from);
    if (others.length === 0) this.claims.delete(name);
    else this.claims.set(name, others);
    if (others.length > 0 && claimants[0] === from) reply(others[0], undefined);
  }
}

function callerOn({ replies }: Connection): number {
  return new Memory(replies).load(CALLER);
}

function reply(to: Connection, content: Reply, transfers?: Transferable[]): void {
  sendReply(to.port, new Memory(to.replies), WORD, content, transfers);
}
