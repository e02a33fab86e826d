import { CacheLine } from '../../scheduler/layout.js';
import type { Address } from '../../scheduler/memory.js';

class Line {
  writer = -1;
  /** Who else has fetched it since it was last written. */
  readonly readers = new Set<number>();
  /** When its transfers begin, in order. */
  readonly bookings: number[] = [];
}

/**
 * Cache coherence, with a core and a boundless cache for each thread. A write takes a line from everybody else, and
 * the next read or write by any of them fetches it again. Transfers of one line queue, which is what contention costs.
 */
export class Caches {
  transfers = 0;
  /** No access still to come is earlier than this. */
  horizon = 0;
  /** Those that have been written. The rest are in every cache. */
  private readonly lines = new Map<number, Line>();

  constructor(private readonly transferCost: number) {}

  /** Both return the time at which the thread has the line. */
  read(thread: number, address: Address, now: number): number {
    const line = this.lines.get(lineOf(address));
    if (line === undefined || line.writer === thread || line.readers.has(thread)) return now;
    line.readers.add(thread);
    return this.transfer(line, now);
  }

  write(thread: number, address: Address, now: number): number {
    const line = this.lines.get(lineOf(address)) ?? this.track(address);
    if (line.writer === thread && line.readers.size === 0) return now;
    line.writer = thread;
    line.readers.clear();
    return this.transfer(line, now);
  }

  private track(address: Address): Line {
    const line = new Line();
    this.lines.set(lineOf(address), line);
    return line;
  }

  /** Takes the first gap and not the end of the queue, since a thread in a long operation books ahead of the others. */
  private transfer({ bookings }: Line, now: number): number {
    const cost = this.transferCost;
    while (bookings[0] + cost <= this.horizon) bookings.shift();
    let start = now;
    let index = 0;
    for (; index < bookings.length && bookings[index] < start + cost; index++) {
      start = Math.max(start, bookings[index] + cost);
    }
    bookings.splice(index, 0, start);
    this.transfers++;
    return start + cost;
  }
}

function lineOf(address: Address): number {
  return Math.floor((address - CacheLine.First) / CacheLine.Words);
}
