/**
 * Who sleeps, and who wakes them.
 *
 * The rule is Go's: publish, then wake one sleeper unless somebody is already searching. Go counts its searchers and
 * sleepers; a thread that died between two counter updates would leave the counts wrong for ever, so this protocol
 * has only a status per thread and one `Alarm` word, and waking everybody repairs any state.
 *
 * No wake-up is lost, because:
 *
 * 1. A parker stores its status, sets the alarm, then looks for work. A publisher stores its task, then reads the
 *    alarm. One of the two sees the other.
 * 2. Whoever clears the alarm leaves nobody parked, or a worker in `Searching`, or the alarm set again by a worker
 *    that will then look for work.
 * 3. A worker leaves `Searching` by `stopSearching`, before it runs any user code. That leaves the job to another
 *    searcher, or else sets the alarm and looks for work on the sleepers' behalf, as in (1). Or it parks (1), and if its
 *    last look finds work it counts as searching again.
 *
 * A parked thread's event loop still turns. If it has suspended tasks or live handles, it may be computing at this
 * moment, so it is only `Dozing` and is never relied on to search. With nobody `Asleep`, dozers are woken one after
 * another until (2) holds. Each costs the waker a system call, and the first to find nothing spares it the rest.
 */

import { Header, type Layout, ThreadBlock } from './layout.js';
import type { Address, Memory } from './memory.js';

export const enum Status {
  /** A spare worker that nobody has started. */
  Vacant = -1,
  /** Also a thread that has not started: it will look for work unprompted. */
  Active,
  Searching,
  /** Searching, but off its core for a moment because other threads need it. */
  Lurking,
  /** Will wake by itself shortly, and wants mail batched until then unless the workers run dry. */
  Napping,
  /** Wants its mail, but no new tasks. */
  Resting,
  /** Wants mail and tasks, but its event loop may be running user code. */
  Dozing,
  /** Wants mail and tasks, and has nothing else to do. */
  Asleep,
}

export type Parked = Status.Napping | Status.Resting | Status.Dozing | Status.Asleep;

export class Parking {
  private readonly memory: Memory;
  private readonly layout: Layout;
  private readonly own: Address;

  constructor(memory: Memory, layout: Layout, thread: number) {
    this.memory = memory;
    this.layout = layout;
    this.own = this.addressOf(thread);
  }

  vacate(worker: number): void {
    this.memory.store(this.addressOf(worker), Status.Vacant);
  }

  /** The caller must look for work once more before it waits. */
  park(status: Parked): void {
    this.memory.store(this.own, status);
    if (status >= Status.Dozing) this.memory.store(Header.Alarm, 1);
  }

  /** Resolves when this thread is woken. Returns nothing if it has been already. */
  woken(status: Parked): Promise<unknown> | undefined {
    return this.memory.waitAsync(this.own, status);
  }

  /** Returns true if the waker made this worker the searcher, in which case it owes a `stopSearching`. */
  unpark(): boolean {
    return this.memory.exchange(this.own, Status.Active) === Status.Searching;
  }

  /** Ends this thread's own wait. */
  dismiss(): void {
    this.memory.notify(this.own);
  }

  startSearching(): void {
    this.memory.store(this.own, Status.Searching);
    if (this.memory.load(Header.Alarm) !== 0) this.memory.store(Header.Alarm, 0);
  }

  /** Returns true if the caller must now look for work and `announce` any that it finds. */
  stopSearching(): boolean {
    this.memory.store(this.own, Status.Active);
    let anyParked = false;
    for (let worker = 0; worker < this.layout.workers; worker++) {
      const status = this.memory.load(this.addressOf(worker));
      if (status === Status.Searching || status === Status.Lurking) return false;
      anyParked ||= status >= Status.Dozing;
    }
    if (anyParked) this.memory.store(Header.Alarm, 1);
    return anyParked;
  }

  /** Between `startSearching` and `stopSearching`: blocks for a moment, still the searcher. */
  lurk(ms: number): void {
    this.memory.store(this.own, Status.Lurking);
    this.memory.wait(this.own, Status.Lurking, ms);
    this.memory.store(this.own, Status.Searching);
  }

  /** Call from a thread that has queued tasks and now only waits for them, so that its core is free. */
  endLurks(): void {
    for (let worker = 0; worker < this.layout.workers; worker++) {
      const address = this.addressOf(worker);
      if (this.memory.get(address) === Status.Lurking) this.memory.notify(address);
    }
  }

  /** How many threads have a status. Only an estimate, for decisions that cost nothing but time. */
  count(status: Status): number {
    let count = 0;
    for (let thread = 0; thread < this.layout.threads; thread++) {
      if (this.memory.get(this.addressOf(thread)) === status) count++;
    }
    return count;
  }

  statusOf(thread: number): Status {
    return this.memory.load(this.addressOf(thread));
  }

  /** Call after publishing a task that any worker may run. */
  announce(): void {
    if (this.memory.load(Header.Alarm) !== 0) this.answerAlarm();
  }

  /** Makes a searcher of a worker that is `Asleep`. Returns false if there is none. */
  recruit(): boolean {
    for (let worker = 0; worker < this.layout.workers; worker++) {
      const address = this.addressOf(worker);
      if (this.memory.get(address) !== Status.Asleep) continue;
      if (!this.memory.compareAndSet(address, Status.Asleep, Status.Searching)) continue;
      this.memory.notify(address);
      return true;
    }
    return false;
  }

  /** Wakes a thread that is parked at least as deeply as `from`, and cuts a lurk short. */
  wake(thread: number, from: Parked): void {
    const address = this.addressOf(thread);
    const status = this.memory.load(address);
    if (status === Status.Lurking) this.memory.notify(address);
    // If the exchange fails the thread has been awake since, and will look again before it waits.
    if (status >= from && this.memory.compareAndSet(address, status, Status.Active)) this.memory.notify(address);
  }

  endNap(thread: number): void {
    if (this.memory.load(this.addressOf(thread)) === Status.Napping) this.wake(thread, Status.Napping);
  }

  wakeWorkers(): void {
    for (let worker = 0; worker < this.layout.workers; worker++) this.wake(worker, Status.Dozing);
  }

  /** Undoes whatever a dead worker left half done, such as a status changed but not yet notified. */
  repair(dead: number): void {
    this.memory.store(this.addressOf(dead), Status.Active);
    for (let thread = 0; thread < this.layout.threads; thread++) {
      this.wake(thread, Status.Napping);
      this.memory.notify(this.addressOf(thread));
    }
  }

  private answerAlarm(): void {
    this.memory.store(Header.Alarm, 0);
    if (this.recruit()) return;
    for (let worker = 0; worker < this.layout.workers; worker++) {
      if (this.statusOf(worker) >= Status.Dozing && this.isRelieved()) return;
      this.wake(worker, Status.Dozing);
    }
  }

  /** Whether another worker has taken on the job of looking for work since this thread cleared the alarm. */
  private isRelieved(): boolean {
    if (this.memory.load(Header.Alarm) !== 0) return true;
    for (let worker = 0; worker < this.layout.workers; worker++) {
      if (this.statusOf(worker) === Status.Searching) return true;
    }
    return false;
  }

  private addressOf(thread: number): Address {
    return this.layout.thread(thread) + ThreadBlock.Status;
  }
}
