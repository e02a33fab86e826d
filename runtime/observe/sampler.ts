import type { TaskId } from '../../scheduler/task-table.js';
import { type Arena, Global } from '../arena.js';
import { preciseTime } from '../clock.js';
import { Body, ContextFlag } from '../transport/body.js';
import { Observed, Sample } from './layout.js';

/** A thread may have every spawn timed for this many in a row, and earns another with each `MS_PER_SAMPLE`. */
const BURST = 1000;
const MS_PER_SAMPLE = 1;
/** Past that it runs up a debt, and the chance of a spawn being timed halves for each `DEBT_PER_HALVING`. */
const DEBT_PER_HALVING = 8;
const MAX_DEBT = 10 * DEBT_PER_HALVING;
/** A flood is over if it has not produced a sample for this long. */
const LULL_MS = 10;

/**
 * Chooses which of a thread's spawns are timed. Timing a task costs as much as running several tiny ones.
 *
 * Each spawn has a chance of one in `weight`, however many were passed over before it, and counts for that many. So no
 * pattern in the work can bias the sample, and a gap can be cut short when a flood ends.
 */
export class Sampler {
  private countdown = 1;
  private weight = 1;
  private debt = -BURST;
  private sampledAt = 0;
  /** Whether there has been a sample since the last `review`, and when that last was so. */
  private hasSampled = false;
  private activeAt = 0;

  constructor(private readonly arena: Arena) {}

  /** Call once the record is filled, and before it is queued. */
  consider(task: TaskId): void {
    if (--this.countdown === 0) this.sample(task);
  }

  /** Call now and then, so that the few tasks which follow a flood are not passed over. */
  review(now: number): void {
    if (this.hasSampled) this.activeAt = now;
    else if (now - this.activeAt > LULL_MS) this.draw(1);
    this.hasSampled = false;
  }

  private sample(task: TaskId): void {
    const { memory, floats, observe } = this.arena;
    const now = preciseTime();
    floats[observe.sample(task, Sample.SpawnedAt)] = now;
    floats[observe.sample(task, Sample.Weight)] = this.weight;
    memory.set(task + Body.Context, memory.get(task + Body.Context) | ContextFlag.Sampled);
    this.debt = Math.min(MAX_DEBT, Math.max(-BURST, this.debt - (now - this.sampledAt) / MS_PER_SAMPLE) + 1);
    this.sampledAt = now;
    this.hasSampled = true;
    const takesAll = this.debt <= 0 || (memory.get(this.arena.global(Global.Observed)) & Observed.Traced) !== 0;
    this.draw(takesAll ? 1 : 1 << Math.ceil(this.debt / DEBT_PER_HALVING));
  }

  private draw(weight: number): void {
    this.weight = weight;
    this.countdown = weight === 1 ? 1 : (1 + Math.log(1 - Math.random()) / Math.log(1 - 1 / weight)) | 0;
  }
}
