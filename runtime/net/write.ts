import { addon } from '../poller/addon.js';
import { attempted, DONE, type Operation } from './operation.js';

/** Roughly what a waiting write costs beside its bytes. */
export const WRITE_OVERHEAD_BYTES = 256;

/** Writes all of some bytes to a stream. */
export class Write implements Operation<typeof DONE> {
  readonly size: number;
  sent = 0;
  private readonly handle: number;
  private readonly bytes: Uint8Array;

  constructor(handle: number, bytes: Uint8Array) {
    this.handle = handle;
    this.bytes = bytes;
    // Fixed now, so that a buffer which is transferred away meanwhile fails the write instead of cutting it short.
    this.size = bytes.length + WRITE_OVERHEAD_BYTES;
  }

  attempt(): typeof DONE | undefined {
    while (this.sent < this.size - WRITE_OVERHEAD_BYTES) {
      const offset = this.sent < this.bytes.length ? this.sent : -1;
      const count = attempted(addon().send(this.handle, this.bytes, offset), 'write');
      if (count === undefined) return undefined;
      this.sent += count;
    }
    return DONE;
  }

  /** The peer would take a later write for the rest of this one. */
  abandon(): void {
    if (this.sent > 0) addon().shutdown(this.handle);
  }
}
