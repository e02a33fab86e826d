import { TaskRecord } from '../../scheduler/layout.js';
import type { Member } from '../../scheduler/member.js';
import type { TaskId } from '../../scheduler/task-table.js';
import type { Core } from './machine.js';
import type { SimulatedTask } from './program.js';

/** A task from its spawn until its spawner has the result. */
export interface Frame {
  readonly id: TaskId;
  readonly task: SimulatedTask;
  readonly parent: Frame | undefined;
  unsettledChildren: number;
  /** When it was queued, and later when it finished. Another thread must not act on either any sooner. */
  publishedAt: number;
}

/** What the records would carry in a real runtime. Their words are still touched, for what that costs. */
export class Frames {
  peak = 0;
  private readonly live = new Map<TaskId, Frame>();

  spawn(member: Member, core: Core, task: SimulatedTask, parent?: Frame): void {
    const id = member.pool.allocate();
    core.set(id + TaskRecord.Body, 0);
    this.live.set(id, { id, task, parent, unsettledChildren: task.children?.length ?? 0, publishedAt: core.clock });
    this.peak = Math.max(this.peak, this.live.size);
    member.submit(id);
  }

  open(core: Core, id: TaskId): Frame {
    const frame = this.live.get(id) as Frame;
    core.waitUntil(frame.publishedAt);
    core.get(id + TaskRecord.Body);
    return frame;
  }

  sendBack(member: Member, core: Core, frame: Frame): void {
    core.set(frame.id + TaskRecord.Body, 0);
    frame.publishedAt = core.clock;
    member.finish(frame.id);
  }

  release(member: Member, { id }: Frame): void {
    this.live.delete(id);
    member.pool.release(id);
  }
}
