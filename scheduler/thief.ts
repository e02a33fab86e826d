import type { Chooser } from './chooser.js';
import { type LocalQueue, Stealer } from './local-queue.js';
import type { Member } from './member.js';
import { NULL } from './memory.js';
import type { TaskId } from './task-table.js';

/** One worker's view of every local queue, its own included. */
export class Thief {
  /** Tasks taken from other workers. */
  steals = 0;
  readonly victims: readonly Stealer[];
  private readonly member: Member;
  private readonly local: LocalQueue;

  constructor(member: Member, local: LocalQueue) {
    const { memory, layout, table } = member;
    this.victims = Array.from({ length: layout.workers }, (_, victim) => new Stealer(memory, layout, table, victim));
    this.member = member;
    this.local = local;
  }

  /** Counts the tasks that could be stolen, stopping at `limit`. */
  count(limit: number): number {
    let count = 0;
    for (let victim = 0; victim < this.victims.length && count < limit; victim++) {
      count += this.victims[victim].depth(limit - count);
    }
    return count;
  }

  /** Tries every other worker once, from the policy's choice on. */
  steal(chooser: Chooser): TaskId {
    if (!chooser.steals) return NULL;
    const { victims } = this;
    const { thread } = this.member;
    const first = chooser.firstVictim();
    for (let offset = 0; offset < victims.length; offset++) {
      const victim = (first + offset) % victims.length;
      const task = victim === thread ? NULL : victims[victim].claimOldest(thread);
      if (task === NULL) continue;
      this.steals++;
      if (chooser.share !== undefined) this.stealMore(victims[victim], chooser.share(victims[victim].depth() + 1) - 1);
      return task;
    }
    return NULL;
  }

  /** Moves tasks to this worker's own queue. Each is claimed on the way, so none can be lost. */
  private stealMore(victim: Stealer, count: number): void {
    for (let left = count; left > 0; left--) {
      const task = victim.claimOldest(this.member.thread);
      if (task === NULL) return;
      this.steals++;
      this.local.push(task);
      // A worker that parked while the task was between queues did not see it.
      this.member.parking.announce();
    }
  }
}
