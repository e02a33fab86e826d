/** Turns readiness into tasks that any worker can take. */

import { describe, registerHandle } from '../codec/handles.js';
import { QueueFullError, RuntimeClosedError, WorkerCrashedError } from '../errors.js';
import { addon, Flag, Result, Trigger } from '../poller/addon.js';
import { check, codeOf } from '../poller/system-error.js';
import { backendFor } from '../spawn.js';
import { internalTask } from '../tasks/task.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import type { Wrapper } from '../tasks/wrapper.js';
import { acceptFrom, backOff } from './accepting.js';
import { driver } from './driver.js';
import { report } from './failures.js';
import { release } from './shared-poller.js';
import { Socket } from './socket.js';
import { Transit } from './transit.js';

/** Enough to spread the cost of a task, few enough that other work gets its turn. A guess. */
const ACCEPTS_PER_TASK = 32;

/** Closes a task's socket when the task ends. Nobody receives its result, so that is dropped. */
class Closing implements Wrapper {
  [describe](): readonly [string, undefined] {
    return ['Served', undefined];
  }

  around(call: () => unknown, args: unknown[]): unknown {
    const socket = args.find((argument) => argument instanceof Socket) as Socket;
    // The runtime closed while it was waiting.
    if (socket.closed) return undefined;
    try {
      return Promise.resolve(call()).then(closeAfterWrites.bind(socket), closeAndThrow.bind(socket));
    } catch (error) {
      return closeAndThrow.call(socket, error);
    }
  }
}

// Bound functions are smaller than closures, and every idle connection holds these.
function closeAfterWrites(this: Socket): void {
  if (!this.closed) this.afterWrites(() => this.close());
}

function closeAndThrow(this: Socket, error: unknown): never {
  this.close();
  throw error;
}

const closing = new Closing();
registerHandle('Served', () => closing);

const servedForms = new WeakMap<TaskHandle, TaskHandle>();

/** A connection outlives the task that hands it on, so it is not cancelled with that task. */
function served(task: TaskHandle): TaskHandle {
  let form = servedForms.get(task);
  if (form === undefined) {
    form = task.using({ isShielded: true }).wrappedIn(closing);
    servedForms.set(task, form);
  }
  return form;
}

function spawnWhenReadable(handle: number, task: TaskHandle, args: unknown[]): Promise<unknown> {
  return backendFor(task).spawnWhenReady(task, args, (poller, token) => {
    const result = addon().arm(poller, handle, Flag.Readable, Trigger.Once, token);
    if (result === Result.Stale) throw new RuntimeClosedError('The runtime or the listener has been closed');
    check(result, 'poll');
  });
}

/** A socket that has reached its task has a new handle by now, and is not affected. */
function giveUp(handle: number, origin: number, error: unknown): void {
  addon().close(handle);
  if (!(error instanceof RuntimeClosedError)) report(origin, error);
}

/** Starts `task` on a released connection, now or when it is readable. */
export function dispatch(task: TaskHandle, connection: Transit, rest: unknown[], waits: boolean): void {
  const [handle, origin] = connection.description;
  const onFailure = (error: unknown) => giveUp(handle, origin, error);
  const args = [connection, ...rest];
  try {
    const form = served(task);
    (waits ? spawnWhenReadable(handle, form, args) : backendFor(form).spawn(form, args)).catch(onFailure);
  } catch (error) {
    onFailure(error);
  }
}

/** The listener stays its creator's: workers only use its handle, which goes stale when it is closed. */
export function startServing(listener: number, origin: number, task: TaskHandle, isFailing = false): void {
  const accepting = acceptBatch.using({ isShielded: true, runtime: task.settings.runtime });
  spawnWhenReadable(listener, accepting, [listener, origin, task, isFailing])
    .catch(async (error) => {
      if (!(error instanceof QueueFullError || error instanceof WorkerCrashedError)) throw error;
      await backOff();
      startServing(listener, origin, task, isFailing);
    })
    .catch((error) => giveUp(listener, origin, error));
}

/** A run of failures is reported once, at its start. */
const acceptBatch = internalTask(
  'accept',
  async (listener: number, origin: number, task: TaskHandle, wasFailing: boolean) => {
    let isFailing = false;
    try {
      // Before connections can take the last descriptors.
      driver();
      for (let count = 0; count < ACCEPTS_PER_TASK; count++) {
        const handle = acceptFrom(listener);
        if (handle === undefined) break;
        release(handle);
        dispatch(task, new Transit([handle, origin, undefined]), [], false);
      }
    } catch (error) {
      if (codeOf(error) === 'ERR_SOCKET_CLOSED') return;
      if (!wasFailing) report(origin, error);
      isFailing = true;
      await backOff();
    }
    startServing(listener, origin, task, isFailing);
  },
);
