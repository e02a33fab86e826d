import { allocateBytes } from '../codec/format.js';
import type { Lendable, Parcel } from './protocol.js';

const ballast = new WeakMap<SharedArrayBuffer, Buffer>();
const LIGHT_BYTES = 1 << 16;
const HEAVY_BYTES = 1 << 27;

/**
 * V8 does not count a shared buffer's size when it decides whether to collect, so dropped ones pile up by the
 * gigabyte. This ties an ordinary buffer of like size to it. That one is counted, and as it is never touched it costs
 * no memory.
 */
export function weigh(buffer: SharedArrayBuffer, bytes: number = buffer.byteLength): SharedArrayBuffer {
  if (bytes >= LIGHT_BYTES && !ballast.has(buffer)) ballast.set(buffer, allocateBytes(Math.min(bytes, HEAVY_BYTES)));
  return buffer;
}

/** Weighs the shared buffers in something that has just arrived on this thread. */
export function weighAll(arrival: Lendable | Parcel): void {
  if (!('shared' in arrival)) {
    weigh(arrival);
    return;
  }
  for (const buffer of arrival.shared) weigh(buffer);
  if ('id' in arrival) weigh(arrival.body);
}
