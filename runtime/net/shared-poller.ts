/** The poller that all of a runtime's workers share, which holds the sockets that belong to none of them. */

import type { TaskId } from '../../scheduler/task-table.js';

/** One worker's view of it. */
export interface SharedPoller {
  /** Never blocks. Passes the token of each registration that has fired to `onReady`. */
  poll(): void;
  /** While on, this thread's event loop calls `onEvents` whenever `poll` may find something. */
  watch(isOn: boolean): void;
}

/** Returns a positive id, good on any thread. */
export declare function createPoller(backend: string | undefined): number;

export declare function attachPoller(id: number, onReady: (task: TaskId) => void, onEvents: () => void): SharedPoller;

/** Closes every socket that is armed in the poller, now or later, which fires its token. */
export declare function drainPoller(id: number): void;

export declare function destroyPoller(id: number): void;
