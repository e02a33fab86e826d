/** Turns readiness into tasks that any worker can take. */

import { NULL } from '../../scheduler/memory.js';
import type { TaskId } from '../../scheduler/task-table.js';
import type { Backend } from '../backend.js';
import { RuntimeClosedError } from '../errors.js';
import { addon, Result } from '../poller/addon.js';
import { check } from '../poller/system-error.js';
import { backendFor, currentBackend } from '../spawn.js';
import type { Observer } from '../spawning/spawner.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';
import { report } from './failures.js';
import { served } from './served.js';
import { armOnce, release } from './shared-poller.js';
import type { Description } from './socket.js';
import { servedArguments } from './trailer.js';

/** Has a held task queued, now or when a socket is readable. */
export function start(backend: Backend, handle: number, token: TaskId, waits: boolean): void {
  const poller = backend.poller();
  if (!waits) {
    backend.spawner.member.release(token);
    return;
  }
  const result = armOnce(poller, handle, token);
  if (result === Result.Stale) throw new RuntimeClosedError('The runtime or the listener has been closed');
  check(result, 'poll');
}

/** A connection stays this thread's until its task exists, so that the thread's death cannot strand it. */
function startConnection(backend: Backend, handle: number, token: TaskId, waits: boolean): void {
  if (waits) backend.spawner.noteArming(handle);
  release(handle);
  start(backend, handle, token, waits);
}

export function failureObserver(onFailure: (error: unknown) => unknown): Observer {
  return (outcome) => (outcome as Promise<never> | undefined)?.catch(onFailure);
}

let observed: { readonly origin: number; readonly observer: Observer } | undefined;

function observerFor(origin: number): Observer {
  if (observed?.origin !== origin) observed = { origin, observer: failureObserver(report.bind(undefined, origin)) };
  return observed.observer;
}

/**
 * The usual case, a plain task on a worker, needs no promise, so an idle connection holds nothing but its task's
 * record. Returns false in any other.
 */
export function spawnLightly(
  task: TaskHandle,
  args: unknown[],
  observer: Observer,
  begin: typeof start,
  handle: number,
  waits: boolean,
): boolean {
  const worker = thisWorker.current;
  const token = worker?.hold(task, args, observer) ?? NULL;
  if (worker === undefined || token === NULL) return false;
  try {
    begin(currentBackend(), handle, token, waits);
  } catch (error) {
    worker.spawner.withdraw(token);
    throw error;
  } finally {
    worker.spawner.noteArmed();
  }
  return true;
}

/** A socket that has reached its task has a new handle by now, and is not affected. */
export function giveUp(handle: number, origin: number, error: unknown): void {
  addon().close(handle);
  if (!(error instanceof RuntimeClosedError)) report(origin, error);
}

/** Starts `task` on a connection, now or when it is readable. */
export function dispatch(task: TaskHandle, connection: Description, rest: unknown[], waits: boolean): void {
  const { 0: handle, 1: origin } = connection;
  try {
    const args = servedArguments(connection, rest);
    if (spawnLightly(served(task), args, observerFor(origin), startConnection, handle, waits)) return;
    // A connection outlives the task that hands it on, so it is not cancelled with that task.
    const form = served(task).using({ isShielded: true });
    const backend = backendFor(form);
    backend
      .spawnHeld(form, args, (token) => startConnection(backend, handle, token, waits))
      .catch(giveUp.bind(undefined, handle, origin));
  } catch (error) {
    giveUp(handle, origin, error);
  }
}
