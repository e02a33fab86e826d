import { type Memory, NULL } from '../../scheduler/memory.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { WorkerCrashedError } from '../errors.js';
import { roll } from '../roll.js';
import { Body, ContextFlag } from '../transport/body.js';
import { Source } from './source.js';

/** Those whose tasks are suspended, and so cannot look for themselves. */
const watched = new Set<Lifeline>();

function checkWatched(): void {
  for (const lifeline of watched) void lifeline.cancelled;
}

/**
 * Cancels a task when the worker that spawned it dies. Only a task that runs on another worker needs one, so spawning
 * pays nothing for it.
 */
export class Lifeline extends Source {
  /** The task, and then whatever it leaves running under this source. */
  private dependents = 0;

  /** `parent` is whatever else cancels the task. */
  constructor(
    private readonly memory: Memory,
    private task: TaskId,
    private readonly parent: Source | undefined,
  ) {
    super();
  }

  override get cancelled(): boolean {
    if (this.hasFired) return true;
    if (this.parent?.cancelled) this.onCancel(this.parent.reason);
    else if (this.isCut) this.onCancel(new WorkerCrashedError('The worker that spawned this task died'));
    return this.hasFired;
  }

  override get shared(): Source | undefined {
    return this.parent;
  }

  override retain(): void {
    this.parent?.retain();
    this.follow(1);
  }

  override release(): void {
    this.follow(-1);
    this.parent?.release();
  }

  override cancelWhole(reason: unknown): void {
    this.parent?.cancelWhole(reason);
    this.onCancel(reason);
  }

  /** Call when the task suspends. */
  watch(): void {
    roll().subscribe(checkWatched);
    watched.add(this);
    this.follow(1);
    void this.cancelled;
  }

  /** Call when the task has stopped, after which its record may be another's. */
  end(): void {
    this.task = NULL;
    if (watched.size > 0 && watched.delete(this)) this.follow(-1);
  }

  private get isCut(): boolean {
    if (this.task === NULL) return false;
    const flags = this.memory.load(this.task + Body.Context);
    return (flags & (ContextFlag.Orphaned | ContextFlag.Shielded)) === ContextFlag.Orphaned;
  }

  private follow(change: 1 | -1): void {
    this.dependents += change;
    if (this.dependents === 0) this.parent?.unsubscribe(this);
    else this.parent?.subscribe(this);
  }
}
