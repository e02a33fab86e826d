import { type Arena, Global } from '../arena.js';
import { weighAll } from './ballast.js';
import type { BrokerClient } from './broker-client.js';
import type { Delivery, Parcel } from './protocol.js';

/** Stands for the receiver of a stealable task's arguments. */
export const ANY_WORKER = -1;

/** The ports that join the host to each worker. */
export interface DirectLine {
  reaches(thread: number): boolean;
  send(to: number, delivery: Delivery): void;
  /** Passes the parcels that are waiting to `Courier.accept`. */
  receive(): void;
}

/** Carries parcels by the shortest way: within the thread, on a direct port, or through the broker. */
export class Courier {
  readonly broker: BrokerClient;
  private readonly arena: Arena;
  private readonly thread: number;
  private readonly line: DirectLine;
  private readonly arrived = new Map<number, Parcel>();

  constructor(arena: Arena, thread: number, broker: BrokerClient, line: DirectLine) {
    this.arena = arena;
    this.thread = thread;
    this.broker = broker;
    this.line = line;
  }

  /** Whether a parcel would arrive even if the host were blocked from now on. */
  isSureTo(to: number): boolean {
    const { memory, layout } = this.arena;
    const isDirect = this.thread === layout.host || to === layout.host || to === this.thread;
    return isDirect || memory.load(this.arena.global(Global.ServiceStarted)) !== 0;
  }

  /** Returns the parcel's key. */
  send(to: number, parcel: Parcel): number {
    const key = this.arena.newKey();
    if (to === this.thread) this.arrived.set(key, structuredClone(parcel, { transfer: parcel.transfers }));
    else if (this.line.reaches(to)) this.line.send(to, { kind: 'parcel', key, parcel });
    else this.broker.post({ kind: 'deposit', key, parcel }, parcel.transfers);
    return key;
  }

  readonly accept = ({ key, parcel }: Delivery): void => {
    weighAll(parcel);
    this.arrived.set(key, parcel);
  };

  collect(key: number): Parcel {
    return this.takeArrived(key) ?? this.broker.fetch('collect', key);
  }

  discard(key: number): void {
    if (this.takeArrived(key) === undefined) this.broker.post({ kind: 'discard', key });
  }

  private takeArrived(key: number): Parcel | undefined {
    if (!this.arrived.has(key)) this.line.receive();
    const parcel = this.arrived.get(key);
    this.arrived.delete(key);
    return parcel;
  }
}
