import { NULL } from '../../scheduler/memory.js';
import { type Arena, HeapPages } from '../arena.js';
import { decodeValue } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { NO_CARGO } from '../codec/format.js';
import type { Heap } from '../transport/heap.js';
import { UNSENDABLE } from './cell.js';

/** Keeps the reasons for cancellations where any number of threads can read them. */
export class Reasons {
  constructor(
    private readonly arena: Arena,
    private readonly heap: Heap,
  ) {}

  /** Returns a heap address, or `UNSENDABLE`: a cancellation must never fail for the sake of its reason. */
  write(reason: unknown): number {
    const encoder = Encoder.acquire();
    try {
      encoder.thrown(reason);
      const { message } = encoder;
      const block = message.isSelfContained ? this.heap.allocate(message.length, HeapPages.Count) : NULL;
      if (block === NULL) return UNSENDABLE;
      message.copyTo(this.arena.block, block);
      return block;
    } catch {
      return UNSENDABLE;
    } finally {
      encoder.release();
    }
  }

  read(word: number): unknown {
    if (word === UNSENDABLE) return new DOMException('This operation was aborted', 'AbortError');
    return decodeValue(this.arena.block, word, NO_CARGO);
  }

  free(word: number): void {
    if (word > 0) this.heap.free(word);
  }
}
