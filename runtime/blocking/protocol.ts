/**
 * A blocking task goes from its caller's `Line` to the `Dispatcher` on the service thread, and through Piscina to a
 * blocking thread. No compute worker is on the way, so it starts however busy they are.
 */

import type { MessagePort, ResourceLimits } from 'node:worker_threads';
import type { BlockingOptions } from '../options.js';
import type { DepotLine } from '../sync/depot/protocol.js';
import type { Sealed } from '../sync/letter.js';
import type { Locator } from '../tasks/definition.js';
import type { Outcome } from '../transport/body.js';
import type { Snapshot } from '../transport/protocol.js';

export interface BlockingSetup {
  readonly argv: string[];
  readonly workerData: unknown;
  readonly outputLock: SharedArrayBuffer;
}

export interface PoolSetup extends BlockingSetup, BlockingOptions {
  /** A message on it has the service thread stop the pool and exit. */
  readonly lifeline: MessagePort;
  readonly depotLine: DepotLine;
  readonly execArgv: readonly string[];
  /** Absent if the service thread shares the host's. */
  readonly env: NodeJS.Dict<string> | undefined;
  readonly resourceLimits: ResourceLimits | undefined;
}

export interface Request {
  readonly kind: 'run';
  readonly id: number;
  readonly locator: Locator;
  readonly bound: readonly Snapshot[];
  /** The arguments, then the list of wrappers. */
  readonly values: Sealed;
  readonly timeout: number | undefined;
}

export interface Result {
  readonly outcome: Outcome;
  readonly value: Sealed;
}

export type FromCaller = Request | { readonly kind: 'stop' | 'receipt'; readonly id: number };

/** A task has `ended` when none of its code can run any more. One that was stopped has no result. */
export type ToCaller =
  | { readonly kind: 'timedOut'; readonly id: number }
  | {
      readonly kind: 'ended';
      readonly id: number;
      readonly result: Result | undefined;
      readonly needsReceipt: boolean;
    };

export type Progress = { readonly kind: 'started' } | { readonly kind: 'finished'; readonly result: Result };

/** Piscina can give a thread no ports, so the thread makes its own and posts the far ends to its parent. */
export interface Greeting {
  /** Carries `Progress`, and one reply: the thread's `DepotLine`. */
  readonly reports: MessagePort;
  readonly replies: SharedArrayBuffer;
  /** For the blocking tasks that the thread itself spawns. */
  readonly calls: MessagePort;
}
