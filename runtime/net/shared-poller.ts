/** The poller that all of a runtime's workers share, which holds the sockets that belong to none of them. */

import type { TaskId } from '../../scheduler/task-table.js';
import { addon, Flag, Trigger } from '../poller/addon.js';
import { openPoller } from '../poller/backends.js';
import { Watch } from '../poller/watch.js';

/** One worker's view of it. */
export interface SharedPoller {
  /** Never blocks. Passes the token of each registration that has fired to `onReady`. */
  poll(): void;
  /** For `onReady` to call once its token need not outlive the worker. */
  forgetReport(): void;
  /** While on, this thread's event loop calls `onEvents` whenever `poll` may find something. */
  watch(isOn: boolean): void;
}

let attached = 0;

/** Returns a positive id, good on any thread. */
export function createPoller(backend: string | undefined): number {
  return openPoller(backend, true);
}

/** `reports` is in shared memory, so that the tokens in it outlive the worker. */
export function attachPoller(
  id: number,
  reports: Float64Array,
  onReady: (task: TaskId) => void,
  onEvents: () => void,
): SharedPoller {
  const watch = new Watch(id, (token) => onReady(token | 0), onEvents, reports);
  attached = id;
  return {
    poll: () => watch.collect(),
    forgetReport: () => watch.forgetReport(),
    watch: (isOn) => watch.set(isOn, false),
  };
}

/** Has `task` reported once the socket is readable or closed. Returns the addon's result. */
export function armOnce(poller: number, handle: number, task: TaskId): number {
  return addon().arm(poller, handle, Flag.Readable, Trigger.Once, task);
}

/** Gives up a socket, which outlives this thread. If a worker sends it and nobody takes it, it ends with the runtime. */
export function release(handle: number): void {
  addon().release(handle, attached);
}

/** Closes the poller's listeners, and every socket that is armed in it, now or later, which fires its token. */
export function drainPoller(id: number): void {
  addon().drain(id);
}

export function destroyPoller(id: number): void {
  addon().destroyPoller(id);
}
