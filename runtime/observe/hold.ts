import { type Arena, Global } from '../arena.js';
import { Observed, PerWorker } from './layout.js';
import type { Visit } from './probe.js';
import { Kind, Ring } from './ring.js';

const resolved = Promise.resolve();
const { nextTick } = process;

/**
 * How long one task has had the worker to itself. That lasts until another task runs or no microtask is left, so an
 * `await` of something already settled does not end it. The host reads it meanwhile, in case it never ends.
 */
export class Hold {
  private holder: Visit | undefined = undefined;
  private leftAt = 0;
  private isEndQueued = false;
  private readonly job: number;
  private readonly since: number;
  private readonly stalls: Ring;

  constructor(
    private readonly arena: Arena,
    worker: number,
  ) {
    this.job = arena.observe.of(worker, PerWorker.Holder);
    this.since = arena.observe.of(worker, PerWorker.HeldSince);
    this.stalls = Ring.ofStalls(arena, worker);
  }

  switchTo(visit: Visit | undefined, now: number): void {
    const { floats } = this.arena;
    if (floats[this.job] !== 0) this.leftAt = now;
    floats[this.job] = 0;
    if (visit === undefined) {
      if (!this.isEndQueued) resolved.then(this.queueEnd);
      this.isEndQueued = true;
      return;
    }
    if (visit !== this.holder) {
      this.end();
      this.holder = visit;
      floats[this.since] = now;
    }
    floats[this.job] = visit.job;
  }

  /** Call outside any task's code. */
  end(): void {
    const { arena, holder, leftAt } = this;
    if (holder === undefined) return;
    this.holder = undefined;
    const since = arena.floats[this.since];
    if (leftAt - since < arena.memory.get(arena.global(Global.StallMs))) return;
    if ((arena.memory.get(arena.global(Global.Observed)) & Observed.ForStalls) === 0) return;
    this.stalls.write(Kind.Stall, leftAt, holder.job, holder.number, since);
  }

  /** Node runs a tick that was queued by a microtask only when no microtasks are left. */
  private readonly queueEnd = (): void =>
    nextTick(() => {
      this.isEndQueued = false;
      this.end();
    });
}
