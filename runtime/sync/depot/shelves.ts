import { setTimeout } from 'node:timers';
import { MessageChannel } from 'node:worker_threads';
import { Memory } from '../../../scheduler/memory.js';
import { weigh } from '../../transport/ballast.js';
import { dropMovers } from '../../transport/outcome.js';
import type { Sealed } from '../letter.js';
import { Header } from '../state.js';
import type { Census, Connection } from './protocol.js';

/** A guess. */
const CENSUS_MS = 500;

interface Shelf {
  readonly memory: Memory;
  readonly messages: Map<number, Sealed>;
}

/**
 * The messages that the depot holds for each ring.
 *
 * Nothing tells one thread that all the others have dropped a shared buffer, so while there are messages it takes a
 * census now and then. A ring is abandoned if no thread holds it, no description of it is in transit, and none has
 * arrived anywhere since the census began. No count is kept by thread, so none can be left wrong by a thread's death.
 */
export class Shelves {
  private readonly shelves = new Map<string, Shelf>();
  /** The rings that nobody has owned up to in this census, and their arrivals when it began. */
  private readonly unclaimed = new Map<string, number>();
  private readonly unheard = new Set<Connection>();
  private isCensusDue = false;

  constructor(private readonly threads: () => readonly Connection[]) {}

  of(ring: string, buffer: SharedArrayBuffer): Map<number, Sealed> {
    const shelf = this.shelves.get(ring) ?? { memory: new Memory(weigh(buffer)), messages: new Map() };
    this.shelves.set(ring, shelf);
    this.scheduleCensus();
    return shelf.messages;
  }

  get(ring: string, index: number): Sealed | undefined {
    return this.shelves.get(ring)?.messages.get(index);
  }

  delete(ring: string, index: number): void {
    this.shelves.get(ring)?.messages.delete(index);
  }

  /** A thread has answered the census, or has gone. */
  hear(from: Connection, held: readonly string[]): void {
    for (const ring of held) this.unclaimed.delete(ring);
    if (this.unheard.delete(from) && this.unheard.size === 0) this.endCensus();
  }

  private scheduleCensus(): void {
    if (this.isCensusDue) return;
    this.isCensusDue = true;
    setTimeout(() => this.beginCensus(), CENSUS_MS);
  }

  private beginCensus(): void {
    for (const [ring, { memory, messages }] of this.shelves) {
      if (messages.size === 0) this.shelves.delete(ring);
      else this.unclaimed.set(ring, memory.load(Header.Arrivals));
    }
    const census: Census = { kind: 'census', rings: [...this.unclaimed.keys()] };
    for (const connection of this.threads()) {
      this.unheard.add(connection);
      connection.port.postMessage(census);
    }
  }

  private endCensus(): void {
    for (const [ring, arrivals] of this.unclaimed) {
      const memory = this.shelves.get(ring)?.memory;
      if (memory === undefined || memory.load(Header.IsPermanent) || memory.load(Header.InTransit) > 0) continue;
      if (memory.load(Header.Arrivals) === arrivals) this.abandon(ring);
    }
    this.unclaimed.clear();
    this.isCensusDue = false;
    if (this.shelves.size > 0) this.scheduleCensus();
  }

  /** This thread may not collect garbage for a long time. Moving things into a closed port frees them at once. */
  private abandon(ring: string): void {
    for (const sealed of this.shelves.get(ring)?.messages.values() ?? []) destroy(sealed);
    this.shelves.delete(ring);
  }
}

function destroy({ body, transfers, movers }: Sealed): void {
  dropMovers(movers);
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(transfers, [body, ...transfers]);
  port2.close();
}
