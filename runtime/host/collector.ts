import { setTimeout } from 'node:timers';
import type { Member } from '../../scheduler/member.js';
import { type Parked, Status } from '../../scheduler/parking.js';
import { watchForQuiet } from '../activity.js';
import type { Arena } from '../arena.js';
import { Pump } from '../pump.js';
import type { Spawner } from '../spawner.js';

/** With this many tasks queued for each worker, a result has already waited far longer than a nap adds. Guesses. */
const BACKLOG_PER_WORKER = 16;
const NAP_MS = 1;

/** The host's loop: it settles results, and reports when no task is left anywhere. */
export class Collector extends Pump {
  private readonly arena: Arena;
  private readonly spawner: Spawner;
  private readonly onPark: (isQuiet: boolean) => void;
  private hasCollected = false;
  private isNapping = false;

  constructor(arena: Arena, member: Member, spawner: Spawner, onPark: (isQuiet: boolean) => void) {
    super(member);
    this.arena = arena;
    this.spawner = spawner;
    this.onPark = onPark;
  }

  stop(): void {
    this.stopped = true;
    // A wait that is never notified would hold on to the runtime's memory.
    this.member.parking.dismiss();
  }

  protected work(): boolean {
    const found = this.spawner.collect();
    this.hasCollected ||= found;
    return found;
  }

  protected hasWork(): boolean {
    return this.member.results.mayHaveMail;
  }

  /** With more tasks out than workers, the core that this thread would spin on is better spent on them. */
  protected linger(): boolean {
    const { pending } = this.spawner;
    return pending > 0 && pending <= this.arena.layout.workers && this.spin(0);
  }

  /**
   * Waking this thread for each result costs more than a short task does. So while results stream in from a deep
   * backlog, it takes them a millisecond's worth at a time.
   */
  protected beginPark(): Parked {
    const { pending } = this.spawner;
    this.onPark(watchForQuiet(this.arena, pending));
    const shouldNap = this.hasCollected && this.member.backlog >= BACKLOG_PER_WORKER * this.arena.layout.workers;
    this.hasCollected = false;
    if (!shouldNap) return Status.Resting;
    if (!this.isNapping) setTimeout(this.endNap, NAP_MS).unref();
    this.isNapping = true;
    return Status.Napping;
  }

  protected onWake(): void {}

  private readonly endNap = (): void => {
    this.isNapping = false;
    this.wake();
  };
}
