import { addon } from '../poller/addon.js';
import { registerAdapter, SERVED, type TaskFunction } from '../tasks/definition.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';
import { Socket } from './socket.js';
import { handleIn, TRAILER } from './trailer.js';

const servedForms = new WeakMap<TaskHandle, TaskHandle>();

/** The same task, taking `servedArguments`. */
export function served(task: TaskHandle): TaskHandle {
  if (task.definition.locator.adapter === SERVED) return task;
  let form = servedForms.get(task);
  if (form === undefined) {
    form = task.adaptedBy(SERVED);
    servedForms.set(task, form);
  }
  return form;
}

// The socket closes when its task ends. Nobody receives the result, so that is dropped.
registerAdapter(SERVED, (fn: TaskFunction) => {
  return function (this: unknown, ...all: unknown[]) {
    const end = all.length - TRAILER;
    const origin = all[end + 4] as number;
    const socket = new Socket(addon().adopt(handleIn(all)), origin, (all[end + 1] || undefined) as Buffer);
    // For whoever inherits the task, should its spawner die.
    thisWorker.current?.spawner.payloads.mark(origin);
    // The runtime closed while it was waiting.
    if (socket.endpoint.handle < 0) return undefined;
    // Bound arguments come first.
    const at = end - (all[end] as number);
    const args = new Array<unknown>(end + 1);
    for (let index = 0; index < end; index++) args[index < at ? index : index + 1] = all[index];
    args[at] = socket;
    try {
      const result = Promise.resolve(Reflect.apply(fn, this, args));
      return result.then(closeAfterWrites.bind(socket), closeAndThrow.bind(socket));
    } catch (error) {
      return closeAndThrow.call(socket, error);
    }
  };
});

// Bound functions are smaller than closures, and every idle connection holds these.
function closeAfterWrites(this: Socket): Promise<void> | undefined {
  // The task lasts until its writes are done, so that neither `close` nor the end of the process drops them.
  return this.closed ? this.flushing : this.afterWrites(() => this.close());
}

function closeAndThrow(this: Socket, error: unknown): never {
  this.close();
  throw error;
}
