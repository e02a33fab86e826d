/** The index of a 32-bit word in shared memory. */
export type Address = number;

/** The address of nothing. Its word is never written, so it reads as a free task record. */
export const NULL: Address = 0;

/**
 * The one seam through which threads coordinate. Tests subclass it to stop or pre-empt a thread at any access; in
 * production there is a single class, so V8 inlines every method.
 *
 * `get` and `set` are plain accesses, about a tenth of the price of the others. They are for words with one writer,
 * whose readers are ordered by a later atomic operation.
 */
export class Memory {
  readonly buffer: SharedArrayBuffer;
  readonly words: Int32Array;

  constructor(buffer: SharedArrayBuffer) {
    this.buffer = buffer;
    this.words = new Int32Array(buffer);
  }

  get(address: Address): number {
    return this.words[address];
  }

  set(address: Address, value: number): void {
    this.words[address] = value;
  }

  load(address: Address): number {
    return Atomics.load(this.words, address);
  }

  store(address: Address, value: number): void {
    Atomics.store(this.words, address, value);
  }

  /** Returns the previous value. */
  exchange(address: Address, value: number): number {
    return Atomics.exchange(this.words, address, value);
  }

  /** Returns the new value. */
  add(address: Address, amount: number): number {
    return (Atomics.add(this.words, address, amount) + amount) | 0;
  }

  or(address: Address, bits: number): void {
    Atomics.or(this.words, address, bits);
  }

  compareAndSet(address: Address, expected: number, value: number): boolean {
    return Atomics.compareExchange(this.words, address, expected, value) === expected;
  }

  notify(address: Address): void {
    Atomics.notify(this.words, address);
  }

  /** Blocks the thread, and its event loop, while the word holds `expected`. */
  wait(address: Address, expected: number, timeout?: number): void {
    Atomics.wait(this.words, address, expected, timeout);
  }

  /** Resolves at the next `notify`. Returns nothing if the word no longer holds `expected`. */
  waitAsync(address: Address, expected: number): Promise<unknown> | undefined {
    const wait = Atomics.waitAsync(this.words, address, expected);
    return wait.async ? wait.value : undefined;
  }
}
