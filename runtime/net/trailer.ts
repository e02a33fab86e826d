/**
 * How a connection reaches the task that serves it: as a few numbers after the task's other arguments, which cost a
 * fraction of what a handle does.
 */

import { addon } from '../poller/addon.js';
import { type Definition, SERVED } from '../tasks/definition.js';
import type { Description } from './socket.js';

export const TRAILER = 5;
/** A native handle has 53 bits, and a small integer 30. */
const LOW = 2 ** 30;

export function lowHalf(handle: number): number {
  return handle & (LOW - 1);
}

export function highHalf(handle: number): number {
  return (handle / LOW) | 0;
}

export function joinHalves(low: number, high: number): number {
  return low + high * LOW;
}

export function servedArguments(connection: Description, rest: readonly unknown[]): unknown[] {
  const args = rest.slice();
  // V8 would keep these as floats, and convert the whole array twice.
  args.push(rest.length, connection[2] ?? 0, lowHalf(connection[0]), highHalf(connection[0]), connection[1]);
  return args;
}

export function handleIn(args: readonly unknown[]): number {
  return joinHalves(args[args.length - 3] as number, args[args.length - 2] as number);
}

/** For a task whose worker has died. If it had taken its connection, that is closed already and the handle is stale. */
export function closeUnadopted({ locator }: Definition, args: readonly number[] | undefined): void {
  if (locator.adapter === SERVED && args !== undefined && args.length >= TRAILER) addon().close(handleIn(args));
}
