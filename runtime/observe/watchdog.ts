import { AsyncResource } from 'node:async_hooks';
import { clearTimeout, setTimeout } from 'node:timers';
import { type Arena, Global } from '../arena.js';
import { preciseTime } from '../clock.js';
import { stalls } from './channels.js';
import { Field, Observed, PerWorker, STALL_EVENTS } from './layout.js';
import { Ring } from './ring.js';

/** A timer set by a spawn would keep that spawn's scope and task-locals, and pass them to subscribers. */
const rootContext = new AsyncResource('Pilfer');

const LOOKS_PER_THRESHOLD = 4;
/** Nothing announces a subscriber, and a server's host may have no other reason to wake. */
const UNWATCHED_LOOK_MS = 1000;

/** `job` is the function's address in the `Catalog`. */
type Publish = (worker: number, job: number, heldMs: number, hasEnded: boolean) => void;

/** Publishes stalls: those that workers report as they end, and those that it finds still going on. */
export class Watchdog {
  private isWatching = false;
  private isQuiet = true;
  private timer: NodeJS.Timeout | undefined = undefined;
  private readonly rings: Ring[];
  /** For each worker, the start of the last stall that was found going on. */
  private readonly published: number[] = [];

  constructor(
    private readonly arena: Arena,
    private readonly thresholdMs: number,
    private readonly publish: Publish,
  ) {
    this.rings = Array.from({ length: arena.layout.workers }, (_, worker) => Ring.ofStalls(arena, worker));
    arena.memory.store(arena.global(Global.StallMs), thresholdMs);
  }

  /** Call before each spawn, so that a subscriber misses none of the tasks that follow. */
  onSpawn(): void {
    if (this.isQuiet || stalls.hasSubscribers !== this.isWatching) this.review(false);
  }

  onPark(isQuiet: boolean): void {
    this.review(isQuiet);
    if (this.isWatching) this.publishEnded();
  }

  /** Call when a worker has died, and when the runtime stops. */
  publishEnded(): void {
    this.rings.forEach((ring, worker) => {
      while (ring.unread > 0) {
        const { events } = ring.read(STALL_EVENTS);
        for (let event = 0; event < events.length; event += Field.Floats) {
          const heldMs = events[event + Field.At] - events[event + Field.Since];
          this.publish(worker, events[event + Field.Subject], heldMs, true);
        }
      }
    });
  }

  stop(): void {
    this.isQuiet = true;
    clearTimeout(this.timer);
    this.publishEnded();
  }

  private review(isQuiet: boolean): void {
    const { arena } = this;
    this.isQuiet = isQuiet;
    if (stalls.hasSubscribers !== this.isWatching) {
      const observed = arena.global(Global.Observed);
      this.isWatching = !this.isWatching;
      arena.memory.store(observed, arena.memory.get(observed) ^ Observed.ForStalls);
      clearTimeout(this.timer);
      this.timer = undefined;
    }
    if (isQuiet || this.timer !== undefined) return;
    const ms = this.isWatching ? this.thresholdMs / LOOKS_PER_THRESHOLD : UNWATCHED_LOOK_MS;
    this.timer = rootContext.runInAsyncScope(() => setTimeout(this.look, ms)).unref();
  }

  private readonly look = (): void => {
    const { floats, observe } = this.arena;
    this.timer = undefined;
    this.onPark(this.isQuiet);
    if (!this.isWatching) return;
    for (let worker = 0; worker < this.rings.length; worker++) {
      // In this order, so that a hold which begins or ends in between is not taken for a long one.
      const now = preciseTime();
      const job = floats[observe.of(worker, PerWorker.Holder)];
      const since = floats[observe.of(worker, PerWorker.HeldSince)];
      if (job === 0 || since === this.published[worker] || now - since < this.thresholdMs) continue;
      this.published[worker] = since;
      this.publish(worker, job, now - since, false);
    }
  };
}
