/** Turns readiness into tasks that any worker can take. */

import { NULL } from '../../scheduler/memory.js';
import type { TaskId } from '../../scheduler/task-table.js';
import type { Backend } from '../backend.js';
import { QueueFullError, RuntimeClosedError, WorkerCrashedError } from '../errors.js';
import { addon, Flag, Result, Trigger } from '../poller/addon.js';
import { check, codeOf } from '../poller/system-error.js';
import { backendFor, currentBackend } from '../spawn.js';
import type { Observer } from '../spawning/spawner.js';
import { internalTask } from '../tasks/task.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';
import { acceptFrom, backOff } from './accepting.js';
import { driver } from './driver.js';
import { report } from './failures.js';
import { served, servedArguments } from './served.js';
import { release } from './shared-poller.js';
import type { Description } from './socket.js';

/** Enough to spread the cost of a task, few enough that other work gets its turn. A guess. */
const ACCEPTS_PER_TASK = 32;

/** Has a held task queued, now or when a socket is readable. */
function start(backend: Backend, handle: number, token: TaskId, waits: boolean): void {
  const poller = backend.poller();
  if (!waits) {
    backend.spawner.member.release(token);
    return;
  }
  const result = addon().arm(poller, handle, Flag.Readable, Trigger.Once, token);
  if (result === Result.Stale) throw new RuntimeClosedError('The runtime or the listener has been closed');
  check(result, 'poll');
}

function spawnFor(handle: number, task: TaskHandle, args: unknown[], waits: boolean): Promise<unknown> {
  const backend = backendFor(task);
  return backend.spawnHeld(task, args, (token) => start(backend, handle, token, waits));
}

let observed: { readonly origin: number; readonly observer: Observer } | undefined;

function observerFor(origin: number): Observer {
  if (observed?.origin !== origin) {
    const onFailure = (error: unknown) => report(origin, error);
    observed = { origin, observer: (outcome) => (outcome as Promise<never> | undefined)?.catch(onFailure) };
  }
  return observed.observer;
}

/**
 * The usual case, a plain task on a worker, needs no promise, so an idle connection holds nothing but its task's
 * record. Returns false in any other.
 */
function dispatchLightly(task: TaskHandle, args: unknown[], handle: number, origin: number, waits: boolean): boolean {
  const worker = thisWorker.current;
  const token = worker?.hold(task, args, observerFor(origin)) ?? NULL;
  if (worker === undefined || token === NULL) return false;
  try {
    start(currentBackend(), handle, token, waits);
  } catch (error) {
    worker.spawner.withdraw(token);
    throw error;
  }
  return true;
}

/** A socket that has reached its task has a new handle by now, and is not affected. */
function giveUp(handle: number, origin: number, error: unknown): void {
  addon().close(handle);
  if (!(error instanceof RuntimeClosedError)) report(origin, error);
}

/** Starts `task` on a released connection, now or when it is readable. */
export function dispatch(task: TaskHandle, connection: Description, rest: unknown[], waits: boolean): void {
  const [handle, origin] = connection;
  try {
    const args = servedArguments(connection, rest);
    if (dispatchLightly(served(task), args, handle, origin, waits)) return;
    // A connection outlives the task that hands it on, so it is not cancelled with that task.
    const form = served(task).using({ isShielded: true });
    spawnFor(handle, form, args, waits).catch(giveUp.bind(undefined, handle, origin));
  } catch (error) {
    giveUp(handle, origin, error);
  }
}

/** The listener stays its creator's: workers only use its handle, which goes stale when it is closed. */
export function startServing(listener: number, origin: number, task: TaskHandle, isFailing = false): void {
  const accepting = acceptBatch.using({ isShielded: true, runtime: task.settings.runtime });
  spawnFor(listener, accepting, [listener, origin, task, isFailing], true)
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
        dispatch(task, [handle, origin, undefined], [], false);
      }
    } catch (error) {
      if (codeOf(error) === 'ERR_SOCKET_CLOSED') return;
      if (!wasFailing) report(origin, error);
      isFailing = true;
      await backOff();
    }
    startServing(listener, origin, task, isFailing);
  },
).adaptedBy('accepting');
