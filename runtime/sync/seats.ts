import { availableParallelism } from 'node:os';
import { type Address, type Memory, NULL } from '../../scheduler/memory.js';
import { type Roll, THIS_THREAD } from '../roll.js';
import { Header } from './state.js';

/** The words of a mutex, a read-write lock or a semaphore. */
export const enum Word {
  Bell = Header.Words,
  /** Incremented by each thread that takes permits. */
  Version,
  LastTicket,
  /** Incremented when a thread is found to have died with all the permits. */
  Losses,
  /** The permits of the threads that found no seat. */
  Standing,
  /** No seat from this address on has ever been used. */
  SeatsEnd,
  Seats,
}

/** What one thread holds and waits for. Only that thread writes it. */
const enum Seat {
  Thread,
  /** Negated from when it asks for more until it knows whether it has won them. */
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
 * speaks for them.
 *
 * There is no count of permits but the seats, so clearing a dead thread's seat is right whichever instruction was its
 * last. A taker reads the version, adds up the seats, writes its own, and then moves the version on. If another has
 * done so first, the sum is out of date, and it retreats.
 *
 * Should every seat be taken, a thread lets those that are seated go first, and then holds its permits standing.
 */
export class Seats {
  private own: Address = NULL;
  private held = 0;
  private standing = 0;
  private wanted = 0;
  private deathsSeen = 0;

  /** `name` is this thread's on the roll. `onFreed` is called when permits may have come free without a release. */
  constructor(
    private readonly memory: Memory,
    private readonly total: number,
    private readonly roll: Roll,
    private readonly name: number,
    private readonly onFreed: () => void,
  ) {}

  get available(): number {
    if (this.held === this.total) return 0;
    const { memory } = this;
    let taken = memory.load(Word.Standing);
    for (const seat of this.occupied()) taken += Math.abs(memory.load(seat + Seat.Held));
    return Math.max(0, this.total - taken);
  }

  /** Takes permits if enough would be left for the threads that were waiting before `ticket`, or for all of them. */
  take(count: number, ticket: number | undefined): boolean {
    const { memory } = this;
    for (let hasRetreated = false; ; hasRetreated = true) {
      const version = memory.load(Word.Version);
      const isSpare = count <= this.total - this.held && count <= this.total - this.held - this.spokenFor(ticket);
      if (!isSpare || !this.hold(count)) {
        if (this.evictDead()) continue;
        if (hasRetreated) this.onFreed();
        return false;
      }
      if (memory.compareAndSet(Word.Version, version, (version + 1) | 0)) break;
      this.give(count);
    }
    // A plain write will do: the sign matters only after this thread's exit.
    if (this.own !== NULL) memory.set(this.own + Seat.Held, this.held);
    return true;
  }

  give(count: number): void {
    const stood = Math.min(count, this.standing);
    if (stood > 0) {
      this.standing -= stood;
      this.memory.add(Word.Standing, -stood);
      if (stood === count) return;
    }
    this.held -= count - stood;
    this.memory.store(this.own + Seat.Held, this.held);
    this.leaveIfIdle();
  }

  want(permits: number, ticket: number): void {
    this.wanted = permits;
    if (!this.sit()) return;
    this.memory.set(this.own + Seat.Ticket, ticket);
    this.memory.store(this.own + Seat.Wanted, permits);
    this.leaveIfIdle();
  }

  /** Returns whether it cleared any seat. It takes each over first, so that its own death leaves it to another. */
  evictDead(): boolean {
    const { memory, roll } = this;
    const { deaths } = roll;
    if (deaths === this.deathsSeen) return false;
    this.deathsSeen = deaths;
    let any = false;
    for (const seat of this.occupied()) {
      const name = memory.load(seat + Seat.Thread);
      if (name === VACANT || roll.has(name) || !memory.compareAndSet(seat + Seat.Thread, name, THIS_THREAD)) continue;
      if (memory.load(seat + Seat.Held) === this.total) memory.add(Word.Losses, 1);
      memory.store(seat + Seat.Held, 0);
      memory.store(seat + Seat.Wanted, 0);
      memory.store(seat + Seat.Thread, VACANT);
      any = true;
    }
    if (any) this.onFreed();
    return any;
  }

  /** What is held standing or by other threads, and what those want that were waiting before `ticket`. */
  private spokenFor(ticket: number | undefined): number {
    const { memory } = this;
    const end = memory.load(Word.SeatsEnd);
    let sum = end === memory.words.length ? memory.load(Word.Standing) : 0;
    for (let seat: Address = Word.Seats; seat < end; seat += Seat.Words) {
      if (seat === this.own || memory.load(seat + Seat.Thread) === VACANT) continue;
      sum += Math.abs(memory.load(seat + Seat.Held));
      if (sum >= this.total) break;
      const wanted = memory.load(seat + Seat.Wanted);
      if (wanted > 0 && (ticket === undefined || ((memory.get(seat + Seat.Ticket) - ticket) | 0) < 0)) sum += wanted;
    }
    return sum;
  }

  /** The exchange of the version that follows is what publishes it. */
  private hold(count: number): boolean {
    const { memory } = this;
    if (this.sit()) {
      this.held += count;
      memory.set(this.own + Seat.Held, -this.held);
      return true;
    }
    if (this.occupied().some((seat) => memory.load(seat + Seat.Wanted) > 0)) return false;
    this.standing += count;
    this.extendTo(memory.words.length);
    memory.add(Word.Standing, count);
    return true;
  }

  private occupied(): Address[] {
    const seats: Address[] = [];
    for (let seat: Address = Word.Seats, end = this.memory.load(Word.SeatsEnd); seat < end; seat += Seat.Words) {
      if (this.memory.load(seat + Seat.Thread) !== VACANT) seats.push(seat);
    }
    return seats;
  }

  private sit(): boolean {
    if (this.own !== NULL) return true;
    const { memory } = this;
    for (let seat: Address = Word.Seats; seat < memory.words.length; seat += Seat.Words) {
      if (memory.get(seat + Seat.Thread) !== VACANT) continue;
      this.extendTo(seat + Seat.Words);
      if (!memory.compareAndSet(seat + Seat.Thread, VACANT, this.name)) continue;
      this.own = seat;
      return true;
    }
    return false;
  }

  private extendTo(wanted: Address): void {
    const { memory } = this;
    for (let end = memory.get(Word.SeatsEnd); end < wanted; end = memory.load(Word.SeatsEnd)) {
      memory.compareAndSet(Word.SeatsEnd, end, wanted);
    }
  }

  private leaveIfIdle(): void {
    if (this.held > 0 || this.wanted > 0) return;
    this.memory.store(this.own + Seat.Thread, VACANT);
    this.own = NULL;
  }
}
