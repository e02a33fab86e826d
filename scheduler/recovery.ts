import { ThreadBlock } from './layout.js';
import type { Member } from './member.js';
import { Phase, type TaskId } from './task-table.js';

/**
 * Puts right whatever a dead worker left behind. Run it after the thread has exited and before a replacement starts.
 *
 * The state words say where every task stands, whichever instruction was the worker's last. Those that name it have no
 * other writer, so the supervisor may move them on. Wherever it may have been between a change of state and the hint
 * that goes with it, or held hints in private, the hint is repeated, which is harmless.
 * Other threads keep running throughout.
 */
export function recover(supervisor: Member, dead: number, writeFailure: (task: TaskId) => void): void {
  const { memory, layout, table } = supervisor;
  const inHand = memory.load(layout.thread(dead) + ThreadBlock.InHand);
  supervisor.remind(inHand);
  for (const task of table.all()) {
    const { phase, worker } = table.inspect(task);
    if (phase === Phase.Pinned) {
      if (worker === dead || table.spawner(task) === dead || task === inHand) supervisor.remindWorker(task, worker);
    } else if (phase === Phase.Finished) {
      if (worker === dead || table.spawner(task) === dead) supervisor.remindSpawner(task);
    } else if (phase === Phase.Notice) {
      for (let thread = 0; thread < layout.threads; thread++) supervisor.tell(thread, task);
    } else if (phase === Phase.Claimed && worker === dead) {
      const home = table.home(task);
      if (home >= 0) supervisor.pin(task, home);
      else supervisor.requeue(task);
    } else if (phase === Phase.Running && worker === dead) {
      writeFailure(task);
      supervisor.finish(task);
    }
  }
  for (let thread = 0; thread < layout.threads; thread++) supervisor.ring(thread, ThreadBlock.ResultsBell);
  supervisor.parking.repair(dead);
}
