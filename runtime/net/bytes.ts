import { Buffer } from 'node:buffer';
import { addon } from '../poller/addon.js';
import { wrongType } from '../validate.js';
import { attempted } from './operation.js';

/** Text is sent as UTF-8. */
export type Bytes = string | ArrayBufferView;

/** The most that one read returns, which is more than any datagram holds. */
export const SCRATCH_BYTES = 256 * 1024;
/** Below this, a loop is quicker than a call to copy. */
const TINY_BYTES = 32;

/** Every read on this thread lands here, so a connection that waits holds no buffer. */
let scratch: Buffer | undefined;

export function toBytes(name: string, data: Bytes): Uint8Array {
  if (data instanceof Uint8Array) return data;
  if (typeof data === 'string') return Buffer.from(data);
  if (!ArrayBuffer.isView(data)) throw wrongType(name, 'a string, a Buffer or another view of bytes', data);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

let lastDelimiter = { text: '', bytes: new Uint8Array() as Uint8Array };

/** A program asks for the same one again and again, and encoding it costs as much as finding it. */
export function delimiterBytes(delimiter: Bytes): Uint8Array {
  if (typeof delimiter !== 'string') return toBytes('delimiter', delimiter);
  if (delimiter !== lastDelimiter.text) lastDelimiter = { text: delimiter, bytes: Buffer.from(delimiter) };
  return lastDelimiter.bytes;
}

/** What one system call gives, in a buffer that is never written again. `undefined` if it would block. */
export function receive(handle: number, isDatagram: boolean): Buffer | undefined {
  scratch ??= Buffer.allocUnsafeSlow(SCRATCH_BYTES);
  const from = scratch;
  const count = attempted(addon().receive(handle, from, isDatagram), isDatagram ? 'recvfrom' : 'read');
  if (count === undefined) return undefined;
  if (count >= SCRATCH_BYTES / 2) {
    scratch = undefined;
    // What lies beyond came from other connections.
    return from.fill(0, count).subarray(0, count);
  }
  const chunk = Buffer.allocUnsafe(count);
  if (count > TINY_BYTES) from.copy(chunk, 0, 0, count);
  else for (let index = 0; index < count; index++) chunk[index] = from[index];
  return chunk;
}
