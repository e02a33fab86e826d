import type { Lendable, Parcel } from './protocol.js';

const ballast = new WeakMap<SharedArrayBuffer, ArrayBuffer>();
const HEAVY_BYTES = 1 << 27;
/** Each weight takes system calls and a mapping, so lighter buffers share one of this size. */
const POOLED_BYTES = 1 << 21;

let pooled: ArrayBuffer | undefined;
let pooledBytes = 0;

/**
 * V8 does not count a shared buffer's size when it decides whether to collect, so dropped ones pile up by the
 * gigabyte. This ties an ordinary buffer of like size to it. That one is counted, and as it is never touched it costs
 * no memory.
 */
export function weigh(buffer: SharedArrayBuffer, bytes: number = buffer.byteLength): SharedArrayBuffer {
  if (!ballast.has(buffer)) ballast.set(buffer, weightFor(bytes));
  return buffer;
}

function weightFor(bytes: number): ArrayBuffer {
  if (bytes >= POOLED_BYTES) return newWeight(Math.min(bytes, HEAVY_BYTES));
  pooledBytes += bytes;
  if (pooled === undefined || pooledBytes >= POOLED_BYTES) {
    pooled = newWeight(POOLED_BYTES);
    pooledBytes %= POOLED_BYTES;
  }
  return pooled;
}

/**
 * Resizable, because V8 maps those itself. One from `malloc` would stretch the allocator's heap, which glibc seldom
 * shrinks, and later allocations would then touch every page of it.
 */
function newWeight(bytes: number): ArrayBuffer {
  return new ArrayBuffer(bytes, { maxByteLength: bytes });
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
