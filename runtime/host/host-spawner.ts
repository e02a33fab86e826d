import { Status } from '../../scheduler/parking.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { areWorkersQuiet } from '../activity.js';
import { Spawner } from '../spawning/spawner.js';
import type { Definition } from '../tasks/definition.js';
import { ANY_WORKER } from '../transport/courier.js';

const IDLE = [Status.Searching, Status.Asleep];

/**
 * The broker is for parcels whose receiver is unknown, and costs two more wake-ups than a direct port. When a task is
 * the only one in the runtime, the receiver can be chosen: the idle worker that ran the same function last.
 */
export class HostSpawner extends Spawner {
  private lastRunner = ANY_WORKER;
  private lastDefinition: Definition | undefined = undefined;

  override settleFromRecord(id: TaskId): void {
    if (this.pending === 1) {
      this.lastRunner = this.member.table.inspect(id).worker;
      this.lastDefinition = this.definitionOf(id);
    }
    super.settleFromRecord(id);
  }

  forgetLastRunner(): void {
    this.lastDefinition = undefined;
  }

  override receiverOfParcel(definition: Definition): number {
    const canChoose =
      this.pending === 1 &&
      definition === this.lastDefinition &&
      this.lastRunner !== this.member.thread &&
      IDLE.includes(this.member.parking.statusOf(this.lastRunner)) &&
      areWorkersQuiet(this.arena);
    return canChoose ? this.lastRunner : ANY_WORKER;
  }
}
