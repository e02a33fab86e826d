import { type Channel, channel } from 'node:diagnostics_channel';
import type { Runtime } from '../runtime.js';

/** Published on the diagnostics channel `pilfer:worker:crash`. */
export interface CrashMessage {
  readonly runtime: Runtime;
  readonly workerId: number;
  /** What ended the worker. */
  readonly cause: unknown;
  /** The names of the tasks that it had started and not finished, each name once. */
  readonly tasks: string[];
}

/** Published on the diagnostics channel `pilfer:worker:stall`, for a task that keeps its worker past `stallThreshold`. */
export interface StallMessage {
  readonly runtime: Runtime;
  readonly workerId: number;
  readonly task: string;
  readonly heldMs: number;
  /** False if the task still has the worker. Should it ever let go, another message gives the whole time. */
  readonly hasEnded: boolean;
}

export const crashes = channel('pilfer:worker:crash');
export const stalls = channel('pilfer:worker:stall');

/** A subscriber may use the runtime, which must not then be in the middle of parking, recovering or stopping. */
export function publishSoon(to: Channel, message: CrashMessage | StallMessage): void {
  Promise.resolve().then(() => to.publish(message));
}
