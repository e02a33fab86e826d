const FREE = 0;

/** Keeps workers from tearing each other's lines. It holds its holder's `threadId`, so a dead holder can be evicted. */
export class OutputLock {
  readonly buffer: SharedArrayBuffer;
  private readonly word: Int32Array;

  constructor(buffer = new SharedArrayBuffer(4)) {
    this.buffer = buffer;
    this.word = new Int32Array(buffer);
  }

  acquire(threadId: number): void {
    for (;;) {
      const holder = Atomics.compareExchange(this.word, 0, FREE, threadId);
      if (holder === FREE) return;
      Atomics.wait(this.word, 0, holder);
    }
  }

  /** Safe to call for a thread that does not hold the lock, and wakes the waiters that it may have failed to. */
  release(threadId: number): void {
    Atomics.compareExchange(this.word, 0, threadId, FREE);
    Atomics.notify(this.word, 0);
  }
}
