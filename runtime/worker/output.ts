/**
 * Node sends a worker's output through the main thread, after the worker's next turn. So it is held up while either
 * computes, and lost if the process ends first. These streams write straight to the descriptors instead.
 */

import { writeSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { threadId } from 'node:worker_threads';
import { OutputLock } from '../output-lock.js';

const sleeper = new Int32Array(new SharedArrayBuffer(4));

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // The reader has gone, as in `app | head`. That is no reason for a task to fail.
      if (code === 'EPIPE') return;
      if (code !== 'EAGAIN') throw error;
      // The pipe is full and non-blocking, and Node has no way to wait for it synchronously.
      Atomics.wait(sleeper, 0, 0, 1);
    }
  }
}

function redirect(stream: Writable, descriptor: number, lock: OutputLock): void {
  // Node's own `_write` for these streams calls this too.
  stream._writev = (chunks, done) => {
    lock.acquire(threadId);
    let failure: Error | undefined;
    try {
      for (const { chunk, encoding } of chunks) {
        writeAll(descriptor, typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk);
      }
    } catch (error) {
      failure = error as Error;
    }
    lock.release(threadId);
    done(failure);
  };
}

export function writeOutputDirectly(lockBuffer: SharedArrayBuffer): void {
  const lock = new OutputLock(lockBuffer);
  redirect(process.stdout, 1, lock);
  redirect(process.stderr, 2, lock);
}
