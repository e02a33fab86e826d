import { type Layout, TaskRecord } from './layout.js';
import { type Memory, NULL } from './memory.js';
import { Phase, type TaskId, type TaskTable } from './task-table.js';

/** Records taken at a time: one 4 KiB page. */
const BATCH = 64;
const BATCH_WORDS = BATCH * TaskRecord.Words;

/**
 * One thread's task records. A record goes back to the thread that allocated it, carrying the result, so the free
 * list needs no synchronisation. Records are never put to another use, since a stale hint may still point at one.
 */
export class TaskPool {
  /** Asked, with how many records it owns, before it takes more. */
  mayGrow: (owned: number) => boolean = () => true;
  private readonly memory: Memory;
  private readonly layout: Layout;
  private readonly table: TaskTable;
  private readonly thread: number;
  /** A stack, so that the next record is the one most likely to be in cache. */
  private readonly spare: TaskId[] = [];
  private spareCount = 0;
  private owned = 0;

  constructor(memory: Memory, layout: Layout, table: TaskTable, thread: number) {
    this.memory = memory;
    this.layout = layout;
    this.table = table;
    this.thread = thread;
  }

  /** Tickets are numbered from zero up to this. */
  get size(): number {
    return this.owned;
  }

  get inUse(): number {
    return this.owned - this.spareCount;
  }

  /** Returns `NULL` when the runtime is out of records. */
  allocate(): TaskId {
    if (this.spareCount === 0 && !this.grow()) return NULL;
    return this.spare[--this.spareCount];
  }

  release(task: TaskId): void {
    this.table.free(task);
    this.spare[this.spareCount++] = task;
  }

  /** Takes over the records of a dead thread with the same number. Returns those still in use. */
  adopt(onFree: (task: TaskId) => void = () => {}): TaskId[] {
    const orphans: TaskId[] = [];
    const { start, words, used } = this.layout.records;
    // The predecessor may have claimed a batch and not yet counted it, or not yet marked the rest of its records.
    const offset = this.memory.load(used);
    if (offset + BATCH_WORDS <= words && this.table.spawner(start + offset) === this.thread) this.count(offset);
    for (const task of this.table.all()) {
      if (this.table.spawner(task - ((task - start) % BATCH_WORDS)) !== this.thread) continue;
      this.table.assign(task, this.thread, this.owned++);
      if (this.table.phase(task) !== Phase.Free) {
        orphans.push(task);
        continue;
      }
      onFree(task);
      this.release(task);
    }
    return orphans;
  }

  private grow(): boolean {
    if (!this.mayGrow(this.owned)) return false;
    const first = this.claimBatch();
    if (first === NULL) return false;
    for (let index = BATCH - 1; index >= 0; index--) {
      const task = first + index * TaskRecord.Words;
      this.table.assign(task, this.thread, this.owned + index);
      this.spare[this.spareCount++] = task;
    }
    this.owned += BATCH;
    return true;
  }

  /** A batch is claimed by its first record, which names the claimant in the same step. Anybody may then count it. */
  private claimBatch(): TaskId {
    const { start, words, used } = this.layout.records;
    for (;;) {
      const offset = this.memory.load(used);
      if (offset + BATCH_WORDS > words) return NULL;
      const isClaimed = this.table.assignIfUnowned(start + offset, this.thread);
      this.count(offset);
      if (isClaimed) return start + offset;
    }
  }

  private count(offset: number): void {
    this.memory.compareAndSet(this.layout.records.used, offset, offset + BATCH_WORDS);
  }
}
