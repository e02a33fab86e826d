import { performance } from 'node:perf_hooks';
import type { Address, Memory } from '../../scheduler/memory.js';
import { keepAlive } from '../host/keep-alive.js';
import { Patience, SPIN_MS } from '../patience.js';
import { roll } from '../roll.js';
import type { State } from './state.js';

const enum Sleepers {
  None,
  Some,
}

/** Each look takes a cache line from the thread that is being waited for, and slows it. */
const POLL_GAP_MS = 0.0002;
const resolved = Promise.resolve();

/** A line of waiters on this thread. */
export interface Listener {
  /** Its index among the bell's listeners, while it is one. */
  place: number;
  /** Lets those go on that can, and returns whether any did. */
  poll(): boolean;
}

/**
 * Tells every thread's waiters that what they wait for may have happened. It hands nothing over: a waiter takes its
 * message or permit itself, in the same tick as it stops waiting, so cancelling one can lose nothing.
 *
 * A sleeper raises the word, registers its wait, and only then looks once more. A ringer publishes first and then reads
 * the word. So either the last look sees the change, or the word is lowered and notified after the wait was registered.
 */
export class Bell {
  private readonly memory: Memory;
  /** One at most, but for a broadcast, which has a line for each subscriber. */
  private readonly listeners: Listener[] = [];
  private isWatching = false;
  /** A wait cannot be withdrawn, so one left over serves the next. */
  private isArmed = false;
  private isAsleep = false;
  /** A first wait is often for a task that has yet to start, perhaps on this thread. */
  private readonly patience = new Patience(1);

  constructor(
    private readonly state: State,
    private readonly word: Address,
  ) {
    this.memory = state.memory;
    if (!state.isShared) state.onShared.push(() => this.watchSoon());
  }

  /** Call after publishing a change. */
  ring(): void {
    if (this.state.isShared) this.wakeSleepers();
    // Spinning cannot help when it is this thread that the waiters are waiting for.
    if (this.poll()) this.patience.record(false);
  }

  add(listener: Listener): void {
    listener.place = this.listeners.push(listener) - 1;
    this.watchSoon();
  }

  remove(listener: Listener): void {
    const last = this.listeners.pop() as Listener;
    if (last !== listener) {
      last.place = listener.place;
      this.listeners[last.place] = last;
    }
    if (this.listeners.length > 0 || !this.isAsleep) return;
    this.isAsleep = false;
    keepAlive(this, false);
    // V8 would hold the wait, and through it the buffer, for ever.
    if (this.isArmed) this.wakeSleepers();
  }

  /** Backwards, since a listener that has been served removes itself. */
  private poll(): boolean {
    let progressed = false;
    for (let place = this.listeners.length - 1; place >= 0; place--) {
      if (this.listeners[place]?.poll()) progressed = true;
    }
    return progressed;
  }

  private watchSoon(): void {
    if (this.isWatching || !this.state.isShared) return;
    this.isWatching = true;
    resolved.then(this.watch);
  }

  private wakeSleepers(): void {
    if (this.memory.load(this.word) === Sleepers.None) return;
    this.memory.store(this.word, Sleepers.None);
    this.memory.notify(this.word);
  }

  private readonly watch = (): void => {
    this.isWatching = false;
    if (this.listeners.length === 0) return;
    const progressed = this.spin() || this.sleep();
    if (progressed && this.listeners.length > 0) this.watchSoon();
  };

  private spin(): boolean {
    if (!this.patience.allowsSpin()) return this.poll();
    let now = performance.now();
    for (const deadline = now + SPIN_MS; now < deadline;) {
      for (const due = now + POLL_GAP_MS; now < due;) now = performance.now();
      if (this.poll()) return this.patience.record(true);
    }
    return this.patience.record(false);
  }

  /** Returns true if something happened in the meantime. */
  private sleep(): boolean {
    this.isAsleep = true;
    keepAlive(this, true);
    if (this.isArmed) return false;
    roll().subscribe(this.onDeath);
    this.memory.store(this.word, Sleepers.Some);
    this.isArmed = this.memory.waitAsync(this.word, Sleepers.Some)?.then(this.onNotified) !== undefined;
    if (!this.isArmed) roll().unsubscribe(this.onDeath);
    return this.poll() || !this.isArmed;
  }

  /** The thread may have held what is wanted, or have died in the middle of ringing. */
  private readonly onDeath = (): void => this.memory.notify(this.word);

  private readonly onNotified = (): void => {
    this.isArmed = false;
    roll().unsubscribe(this.onDeath);
    if (this.listeners.length > 0 && !this.poll()) this.watch();
    else if (this.listeners.length > 0) this.watchSoon();
  };
}
