/** A task that a worker leaves waiting, and that the host starts if that worker dies. It must be safe to repeat. */

import { NULL } from '../../scheduler/memory.js';
import { QueueFullError } from '../errors.js';
import type { Definition } from '../tasks/definition.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';

const WILL = 'will';

export function isWill(definition: Definition | undefined): boolean {
  return definition?.locator.adapter === WILL;
}

/**
 * Returns the function that revokes it, until which the runtime cannot close. The worker's loans stand until the task
 * has ended. Any other thread takes its runtime with it, and so leaves none.
 */
export function leaveWill(task: TaskHandle, args: number[]): (() => void) | undefined {
  const worker = thisWorker.current;
  if (worker === undefined) return undefined;
  const record = worker.hold(task.adaptedBy(WILL), args, () => {});
  if (record === NULL) throw new QueueFullError('The runtime has no room for another task');
  worker.spawner.noteArmed();
  return () => worker.spawner.withdraw(record);
}
