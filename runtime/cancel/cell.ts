/**
 * A cancellation that every thread can see, kept in a task record. Tasks carry its address and hand it down to their
 * children, so a synchronous loop on any worker sees it without any thread's event loop having to turn.
 */

import { TaskRecord } from '../../scheduler/layout.js';
import { type Address, type Memory, NULL } from '../../scheduler/memory.js';
import { sharedTime } from '../clock.js';

const enum Field {
  /** Zero until cancelled; then `TIMED_OUT`, `UNSENDABLE` or the heap address of the reason. Set once, by anyone. */
  Reason = TaskRecord.Body,
  /** A cell whose cancellation implies this one's. It outlives this one. Plus `RELAY`. */
  Parent,
  /** Twice the timeout until the task starts; then twice the deadline, plus one; `NO_CLOCK` once it has finished. */
  Clock,
  /** A bit for each worker, modulo 32, that has ever run a task under the cell. */
  Watchers,
  /** Incremented each time that a bit is set in `Holders`. */
  Version,
  /** A bit for each worker, other than the owner, that has unsettled spawns under the cell. Eight words. */
  Holders,
}

export const TIMED_OUT = -1;
export const UNSENDABLE = -2;
const NO_CLOCK = -2;
/** Marks a cell that only passes a `Lifeline` on. Such a cell's parent is never another, so thefts do not lengthen chains. */
const RELAY = 1;
/** Deadlines are 31-bit milliseconds, and wrap. */
export const MAX_TIMEOUT_MS = 2 ** 29;

function clockWord(afterMs: number, round: (ms: number) => number): number {
  return (round(sharedTime() + afterMs) << 1) | 1;
}

export class Cell {
  readonly address: Address;
  private readonly memory: Memory;

  constructor(memory: Memory, address: Address) {
    this.memory = memory;
    this.address = address;
  }

  configure(parent: Address, timeout: number | undefined): void {
    this.memory.set(this.address + Field.Parent, parent);
    this.memory.set(this.address + Field.Clock, timeout === undefined ? NO_CLOCK : Math.ceil(timeout) << 1);
  }

  configureRelay(under: Cell | undefined): void {
    const parent = under === undefined ? NULL : under.isRelay ? under.parent : under.address;
    this.configure(parent | RELAY, undefined);
  }

  /** Call while the record is still, or is about to be, free: neither a task nor a cell may find the other's words. */
  clear(): void {
    for (let field = Field.Reason; field < TaskRecord.Words; field++) this.memory.set(this.address + field, 0);
  }

  get parent(): Address {
    return this.memory.get(this.address + Field.Parent) & ~RELAY;
  }

  get isRelay(): boolean {
    return (this.memory.get(this.address + Field.Parent) & RELAY) !== 0;
  }

  get reason(): number {
    return this.memory.load(this.address + Field.Reason);
  }

  /** Returns false if it was cancelled already. */
  cancel(reason: number): boolean {
    return this.memory.compareAndSet(this.address + Field.Reason, 0, reason);
  }

  /** The nearest cell, from this one up, that is cancelled or past its deadline; or `NULL`. */
  findCancelled(): Address {
    const { memory } = this;
    for (let cell = this.address; cell !== NULL; cell = memory.get(cell + Field.Parent) & ~RELAY) {
      if (memory.load(cell + Field.Reason) !== 0) return cell;
      if (memory.get(cell + Field.Clock) === NO_CLOCK) continue;
      // The time first: a clock that is still running afterwards has truly run out.
      const now = clockWord(0, Math.floor);
      const clock = memory.load(cell + Field.Clock);
      if ((clock & 1) === 1 && ((now - clock) | 0) >= 0) return cell;
    }
    return NULL;
  }

  startClock(): void {
    const address = this.address + Field.Clock;
    this.memory.store(address, clockWord(this.memory.get(address) >> 1, Math.ceil));
  }

  stopClock(): void {
    this.memory.store(this.address + Field.Clock, NO_CLOCK);
  }

  /** How long it is certain not to time out for, or nothing if it never will. */
  get msLeft(): number | undefined {
    const clock = this.memory.load(this.address + Field.Clock);
    if (clock === NO_CLOCK) return undefined;
    return (clock & 1) === 0 ? clock >> 1 : (clock - clockWord(0, Math.floor)) >> 1;
  }

  /** Call before checking for cancellation. A canceller sets the reason and then reads this, so one sees the other. */
  watch(worker: number): void {
    if (!this.isWatchedBy(worker)) this.memory.or(this.address + Field.Watchers, 1 << worker);
  }

  isWatchedBy(worker: number): boolean {
    return (this.memory.load(this.address + Field.Watchers) & (1 << worker)) !== 0;
  }

  isHeldBy(worker: number): boolean {
    return (this.memory.load(this.holders(worker)) & (1 << worker)) !== 0;
  }

  hold(worker: number): void {
    if (this.isHeldBy(worker)) return;
    this.memory.or(this.holders(worker), 1 << worker);
    this.memory.add(this.address + Field.Version, 1);
  }

  unhold(worker: number): void {
    this.memory.add(this.holders(worker), -(1 << worker));
  }

  /**
   * A worker takes a hold only while running a task that another's hold covers. One could pass from a word not yet read
   * to one already read, but not without changing the version.
   */
  isHeld(workers: number): boolean {
    for (;;) {
      const version = this.memory.load(this.address + Field.Version);
      for (let worker = 0; worker < workers; worker += 32) {
        if (this.memory.load(this.holders(worker)) !== 0) return true;
      }
      if (this.memory.load(this.address + Field.Version) === version) return false;
    }
  }

  private holders(worker: number): Address {
    return this.address + Field.Holders + (worker >> 5);
  }
}
