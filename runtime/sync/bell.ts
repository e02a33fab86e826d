import { performance } from 'node:perf_hooks';
import type { Address, Memory } from '../../scheduler/memory.js';
import { keepAlive } from '../host/keep-alive.js';
import { adaptSpin, MIN_SPIN_MS } from '../pump.js';
import type { State } from './state.js';

const enum Sleepers {
  None,
  Some,
}

const POLLS_PER_CLOCK_READ = 16;
const resolved = Promise.resolve();

/** The waiters that one thread has at a bell. */
export interface Listeners {
  readonly isEmpty: boolean;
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
  private isWatching = false;
  /** A wait cannot be withdrawn, so one left over serves the next. */
  private isArmed = false;
  private isAsleep = false;
  private spinMs = 0;
  private idleSince = 0;

  constructor(
    private readonly state: State,
    private readonly word: Address,
    private readonly listeners: Listeners,
  ) {
    this.memory = state.memory;
    if (!state.isShared) state.onShared.push(() => this.listen());
  }

  /** Call after publishing a change. */
  ring(): void {
    if (this.state.isShared) this.wakeSleepers();
    // Spinning cannot help when it is this thread that the waiters are waiting for.
    if (!this.listeners.isEmpty && this.listeners.poll()) this.spinMs = 0;
  }

  /** Call when a waiter has joined. */
  listen(): void {
    if (this.isWatching || !this.state.isShared) return;
    this.isWatching = true;
    resolved.then(this.watch);
  }

  /** Call when the last waiter has left. */
  stopListening(): void {
    if (!this.isAsleep) return;
    this.isAsleep = false;
    keepAlive(this, false);
    // V8 would hold the wait, and through it the buffer, for ever.
    if (this.isArmed) this.wakeSleepers();
  }

  private wakeSleepers(): void {
    if (this.memory.load(this.word) === Sleepers.None) return;
    this.memory.store(this.word, Sleepers.None);
    this.memory.notify(this.word);
  }

  private readonly watch = (): void => {
    this.isWatching = false;
    const { listeners } = this;
    if (listeners.isEmpty) return;
    const progressed = listeners.poll() || this.spin() || this.sleep();
    if (progressed && !listeners.isEmpty) this.listen();
  };

  private spin(): boolean {
    this.idleSince = performance.now();
    if (this.spinMs < MIN_SPIN_MS) return false;
    do {
      for (let poll = 0; poll < POLLS_PER_CLOCK_READ; poll++) if (this.listeners.poll()) return true;
    } while (performance.now() < this.idleSince + this.spinMs);
    return false;
  }

  /** Returns true if something happened in the meantime. */
  private sleep(): boolean {
    this.isAsleep = true;
    keepAlive(this, true);
    if (this.isArmed) return false;
    this.memory.store(this.word, Sleepers.Some);
    this.isArmed = this.memory.waitAsync(this.word, Sleepers.Some)?.then(this.onNotified) !== undefined;
    return this.listeners.poll() || !this.isArmed;
  }

  private readonly onNotified = (): void => {
    this.isArmed = false;
    if (this.listeners.isEmpty) return;
    this.spinMs = adaptSpin(this.spinMs, performance.now() - this.idleSince);
    this.watch();
  };
}
