import type { TaskId } from '../../scheduler/task-table.js';
import { areWorkersQuiet } from '../activity.js';
import { Spawner } from '../spawner.js';
import type { Definition } from '../tasks/definition.js';
import { ANY_WORKER } from '../transport/courier.js';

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

  protected override receiverOfParcel(definition: Definition): number {
    const canChoose =
      this.pending === 1 &&
      definition === this.lastDefinition &&
      this.lastRunner !== this.member.thread &&
      this.member.parking.isIdle(this.lastRunner) &&
      areWorkersQuiet(this.arena);
    return canChoose ? this.lastRunner : ANY_WORKER;
  }
}
