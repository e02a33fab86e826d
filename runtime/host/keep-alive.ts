/** Neither Pilfer's threads nor `Atomics.waitAsync` hold the event loop open. One idle port does, while it must. */

import { MessageChannel } from 'node:worker_threads';

const reasons = new Set<object>();
let channel: MessageChannel | undefined;

export function keepAlive(reason: object, isNeeded: boolean): void {
  if (reasons.has(reason) === isNeeded) return;
  if (isNeeded) reasons.add(reason);
  else reasons.delete(reason);
  if (channel === undefined) {
    channel = new MessageChannel();
    // Deno counts a port only while it has a listener.
    channel.port1.on('message', () => {});
  }
  if (reasons.size > 0) channel.port1.ref();
  else channel.port1.unref();
}

export function keepAliveFor(promise: Promise<unknown>): Promise<unknown> {
  keepAlive(promise, true);
  return promise.finally(() => keepAlive(promise, false));
}
