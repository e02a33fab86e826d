/**
 * How a connection reaches the task that serves it: as a few numbers after the task's other arguments, which cost a
 * fraction of what a handle does.
 */

import { addon } from '../poller/addon.js';
import type { Definition } from '../tasks/definition.js';
import type { Description } from './socket.js';

export const SERVED = 'served';
export const TRAILER = 5;
/** A native handle has 53 bits, and a small integer 30. */
const LOW = 2 ** 30;

export function servedArguments([handle, origin, unread]: Description, rest: readonly unknown[]): unknown[] {
  return [...rest, rest.length, unread ?? 0, handle % LOW, Math.floor(handle / LOW), origin];
}

export function handleIn(args: readonly unknown[]): number {
  return (args[args.length - 3] as number) + (args[args.length - 2] as number) * LOW;
}

/** For a task whose worker has died. If it had taken its connection, that is closed already and the handle is stale. */
export function closeUnadopted({ locator }: Definition, args: readonly number[] | undefined): void {
  if (locator.adapter === SERVED && args !== undefined && args.length >= TRAILER) addon().close(handleIn(args));
}
