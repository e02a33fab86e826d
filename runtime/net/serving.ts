/** Turns readiness into tasks that any worker can take. */

import { NULL } from '../../scheduler/memory.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { Global } from '../arena.js';
import type { Backend } from '../backend.js';
import { codeOf, QueueFullError, RuntimeClosedError, WorkerCrashedError } from '../errors.js';
import { addon, Result } from '../poller/addon.js';
import { check } from '../poller/system-error.js';
import { roll } from '../roll.js';
import { backendFor, currentBackend } from '../spawn.js';
import type { Observer, Spawner } from '../spawning/spawner.js';
import { ACCEPTING } from '../tasks/definition.js';
import { internalTask } from '../tasks/task.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';
import { acceptFrom, backOff } from './accepting.js';
import { driver } from './driver.js';
import { report } from './failures.js';
import { served } from './served.js';
import { armOnce, release } from './shared-poller.js';
import type { Description } from './socket.js';
import { servedArguments } from './trailer.js';

/** Enough to spread the cost of a task, few enough that other work gets its turn. A guess. */
const ACCEPTS_PER_TASK = 32;

/** Has a held task queued, now or when a socket is readable. */
function start(backend: Backend, handle: number, token: TaskId, waits: boolean): void {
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
    startConnection(currentBackend(), handle, token, waits);
  } catch (error) {
    worker.spawner.withdraw(token);
    throw error;
  } finally {
    worker.spawner.noteArmed();
  }
  return true;
}

/** A socket that has reached its task has a new handle by now, and is not affected. */
function giveUp(handle: number, origin: number, error: unknown): void {
  addon().close(handle);
  if (!(error instanceof RuntimeClosedError)) report(origin, error);
}

/** Starts `task` on a connection, now or when it is readable. */
export function dispatch(task: TaskHandle, connection: Description, rest: unknown[], waits: boolean): void {
  const { 0: handle, 1: origin } = connection;
  try {
    const args = servedArguments(connection, rest);
    if (dispatchLightly(served(task), args, handle, origin, waits)) return;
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

function deathsIn({ arena }: Spawner): number {
  return arena.memory.load(arena.global(Global.Deaths));
}

/**
 * The listener stays its creator's: workers only use its handle, which goes stale when it is closed. Each task that
 * accepts spawns the next, and a worker's death can break that chain, so every death ends it and starts another.
 * Call the function returned once the listener has closed.
 */
export function startServing(listener: number, origin: number, task: TaskHandle): () => void {
  const backend = backendFor(task);
  let era = deathsIn(backend.spawner);
  const restart = () => {
    try {
      if (deathsIn(backend.spawner) === era) return;
      era = deathsIn(backend.spawner);
      acceptWhenReadable(listener, origin, task, era, false);
    } catch {
      // The runtime is closing, and closes the listener.
    }
  };
  acceptWhenReadable(listener, origin, task, era, false);
  roll().subscribe(restart);
  return () => roll().unsubscribe(restart);
}

function acceptWhenReadable(listener: number, origin: number, task: TaskHandle, era: number, isFailing: boolean): void {
  const accepting = acceptBatch.using({ isShielded: true, runtime: task.settings.runtime });
  const backend = backendFor(task);
  backend
    .spawnHeld(accepting, [listener, origin, task, era, isFailing], (token) => start(backend, listener, token, true))
    .catch(async (error) => {
      if (error instanceof WorkerCrashedError) return;
      if (!(error instanceof QueueFullError)) throw error;
      await backOff();
      acceptWhenReadable(listener, origin, task, era, isFailing);
    })
    .catch((error) => giveUp(listener, origin, error));
}

/** A run of failures is reported once, at its start. */
const acceptBatch = internalTask(
  'accept',
  async (listener: number, origin: number, task: TaskHandle, era: number, wasFailing: boolean) => {
    let isFailing = false;
    try {
      // Before connections can take the last descriptors.
      driver();
      for (let count = 0; count < ACCEPTS_PER_TASK; count++) {
        const handle = acceptFrom(listener);
        if (handle === undefined) break;
        dispatch(task, [handle, origin, undefined], [], false);
      }
    } catch (error) {
      if (codeOf(error) === 'ERR_SOCKET_CLOSED') return;
      if (!wasFailing) report(origin, error);
      isFailing = true;
      await backOff();
    }
    if (deathsIn(currentBackend().spawner) === era) acceptWhenReadable(listener, origin, task, era, isFailing);
  },
).adaptedBy(ACCEPTING);
