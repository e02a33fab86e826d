import type { TaskId } from '../../scheduler/task-table.js';
import { type Arena, Global } from '../arena.js';
import { Body, ContextFlag } from '../transport/body.js';
import { clock, Observed } from './layout.js';

/** A thread may have every spawn timed for this many in a row, and earns another with each `MS_PER_SAMPLE`. */
const BURST = 1024;
const MS_PER_SAMPLE = 0.2;
/** Past that, one spawn in this many is. */
export const SPARSE_WEIGHT = 256;
/** A flood is over if it has not produced a sample for this long. */
const LULL_MS = 10;

/**
 * Chooses which of a thread's spawns are timed. Timing a task costs as much as running a tiny one.
 *
 * In a flood each spawn has the same chance, whatever came before it. So no pattern in the work can bias the sample,
 * and a gap can be cut short when the flood ends.
 */
export class Sampler {
  private countdown = 1;
  private flags: number = ContextFlag.Sampled;
  private credit = BURST;
  private sampledAt = 0;
  /** Whether `countdown` has been drawn since the last `review`, and when that last was so. */
  private hasDrawn = false;
  private drawnAt = 0;

  constructor(private readonly arena: Arena) {}

  /** Call once the record is filled, and before it is queued. */
  consider(task: TaskId): void {
    if (--this.countdown === 0) this.sample(task);
  }

  /** Call now and then, so that the few tasks which follow a flood are not passed over. */
  review(now: number): void {
    if (this.hasDrawn) this.drawnAt = now;
    else if (now - this.drawnAt > LULL_MS) this.takeNext();
    this.hasDrawn = false;
  }

  private sample(task: TaskId): void {
    const { memory, floats, observe } = this.arena;
    const now = clock();
    floats[observe.spawnTime(task)] = now;
    memory.set(task + Body.Context, memory.get(task + Body.Context) | this.flags);
    this.credit = Math.max(0, Math.min(BURST, this.credit + (now - this.sampledAt) / MS_PER_SAMPLE) - 1);
    this.sampledAt = now;
    if (this.credit >= 1 || memory.get(this.arena.global(Global.Observed)) & Observed.Traced) {
      this.takeNext();
      return;
    }
    this.countdown = (1 + Math.log(1 - Math.random()) / Math.log(1 - 1 / SPARSE_WEIGHT)) | 0;
    this.flags = ContextFlag.Sampled | ContextFlag.Sparse;
    this.hasDrawn = true;
  }

  private takeNext(): void {
    this.countdown = 1;
    this.flags = ContextFlag.Sampled;
  }
}
