import { setTimeout } from 'node:timers';
import type { Member } from '../../scheduler/member.js';
import { type Parked, Status } from '../../scheduler/parking.js';
import { watchForQuiet } from '../activity.js';
import type { Arena } from '../arena.js';
import { Pump } from '../pump.js';
import type { Spawner } from '../spawning/spawner.js';

/** With this many tasks queued for each worker, a result has already waited far longer than a nap adds. Guesses. */
const BACKLOG_PER_WORKER = 16;
const NAP_MS = 1;

export interface CollectorEvents {
  /** Some tasks may have settled. */
  onSettled(): void;
  /** `isQuiet` if no task is left anywhere. */
  onPark(isQuiet: boolean): void;
}

/** The host's loop: it settles results, and reports when no task is left anywhere. */
export class Collector extends Pump {
  private readonly arena: Arena;
  private readonly spawner: Spawner;
  private readonly events: CollectorEvents;
  private hasCollected = false;
  private isNapping = false;

  constructor(arena: Arena, member: Member, spawner: Spawner, events: CollectorEvents) {
    super(member);
    this.arena = arena;
    this.spawner = spawner;
    this.events = events;
  }

  stop(): void {
    this.stopped = true;
    // A wait that is never notified would hold on to the runtime's memory.
    this.member.parking.dismiss();
  }

  protected work(): boolean {
    const found = this.spawner.collect();
    this.hasCollected ||= found;
    this.events.onSettled();
    return found;
  }

  protected hasWork(): boolean {
    return this.member.results.mayHaveMail;
  }

  /** With more tasks out than workers, the core that this thread would spin on is better spent on them. */
  protected linger(): boolean {
    const pending = this.spawner.pending - this.spawner.heldBack;
    return pending > 0 && pending <= this.arena.layout.regulars && this.spin(0);
  }

  /**
   * Waking this thread for each result costs more than a short task does. So while results stream in from a deep
   * backlog, it takes them a millisecond's worth at a time.
   */
  protected beginPark(): Parked {
    this.events.onPark(watchForQuiet(this.arena, this.spawner.isIdle));
    const { backlog, parking } = this.member;
    if (backlog > 0) parking.endLurks();
    const shouldNap = this.hasCollected && backlog >= BACKLOG_PER_WORKER * this.arena.layout.regulars;
    this.hasCollected = false;
    if (!shouldNap) return Status.Resting;
    if (!this.isNapping) setTimeout(this.endNap, NAP_MS).unref();
    this.isNapping = true;
    return Status.Napping;
  }

  protected onWake(): void {
    this.spawner.sampler.review(this.now);
  }

  private readonly endNap = (): void => {
    this.isNapping = false;
    this.wake();
  };
}
