import { availableParallelism } from 'node:os';
import { type Address, type Memory, NULL } from '../../scheduler/memory.js';
import { Header, THIS_THREAD } from './state.js';

/** The words of a mutex, a read-write lock or a semaphore. */
export const enum Word {
  Bell = Header.Words,
  Taken,
  LastTicket,
  /** No seat from this address on has ever been used. */
  SeatsEnd,
  Seats,
}

/** What one thread holds and waits for. Only that thread writes it. */
const enum Seat {
  Thread,
  Held,
  /** Of its first waiter. */
  Ticket,
  /** The permits that its waiters want in all. */
  Wanted,
  Words,
}

const VACANT = 0;
const MIN_SEATS = 64;
let seatCount: number | undefined;

export function wordsWithSeats(): number {
  seatCount ??= Math.max(MIN_SEATS, 2 * availableParallelism());
  return Word.Seats + seatCount * Seat.Words;
}

/**
 * The threads that hold or want permits. A thread's waiters queue on that thread, however many they are, and its seat
 * speaks for them. Should every seat be taken, a thread still waits its turn, but others cannot see it and may pass it.
 */
export class Seats {
  private own: Address = NULL;
  private held = 0;
  private wanted = 0;

  constructor(private readonly memory: Memory) {}

  /** How many permits the other threads want, counting those that were waiting before `ticket`, or all of them. */
  wantedBefore(ticket: number | undefined): number {
    const { memory } = this;
    let sum = 0;
    for (let seat: Address = Word.Seats, end = memory.load(Word.SeatsEnd); seat < end; seat += Seat.Words) {
      const wanted = seat === this.own ? 0 : memory.load(seat + Seat.Wanted);
      if (wanted > 0 && (ticket === undefined || ((memory.get(seat + Seat.Ticket) - ticket) | 0) < 0)) sum += wanted;
    }
    return sum;
  }

  hold(permits: number): void {
    this.held += permits;
    if (this.sit()) this.memory.set(this.own + Seat.Held, this.held);
    this.leaveIfIdle();
  }

  want(permits: number, ticket: number): void {
    this.wanted = permits;
    if (!this.sit()) return;
    this.memory.set(this.own + Seat.Ticket, ticket);
    this.memory.store(this.own + Seat.Wanted, permits);
    this.leaveIfIdle();
  }

  private sit(): boolean {
    if (this.own !== NULL) return true;
    const { memory } = this;
    for (let seat: Address = Word.Seats; seat < memory.words.length; seat += Seat.Words) {
      if (memory.get(seat + Seat.Thread) !== VACANT) continue;
      if (!memory.compareAndSet(seat + Seat.Thread, VACANT, THIS_THREAD)) continue;
      this.own = seat;
      for (let end = memory.get(Word.SeatsEnd); end <= seat; end = memory.load(Word.SeatsEnd)) {
        memory.compareAndSet(Word.SeatsEnd, end, seat + Seat.Words);
      }
      return true;
    }
    return false;
  }

  private leaveIfIdle(): void {
    if (this.own === NULL || this.held > 0 || this.wanted > 0) return;
    this.memory.store(this.own + Seat.Thread, VACANT);
    this.own = NULL;
  }
}
