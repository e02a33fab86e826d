/**
 * Which of Pilfer's threads are alive. No code runs on a killed thread, and nothing lists the locks and channels that
 * it was using. So those name their holders, and whoever is held up by one looks for the name here.
 */

import { threadId } from 'node:worker_threads';
import { type Address, Memory } from '../scheduler/memory.js';

const enum Word {
  /** Incremented after a name is struck off. */
  Deaths,
  /** How many places have ever been used. */
  Used,
  Places,
  /** Far more than a process can have threads. */
  Words = 1 << 15,
}

const VACANT = 0;

/** How shared memory names a thread. Never zero, and never reused. */
export function nameOfThread(id: number): number {
  return id + 1;
}

export const THIS_THREAD = nameOfThread(threadId);

/** A worker's second name, which stays on the roll after its death for as long as its strands' tasks are running. */
export function estateOf(name: number): number {
  return -name;
}

export class Roll {
  private readonly listeners = new Set<() => void>();
  private isWatching = false;

  constructor(readonly memory: Memory) {}

  /** Changes after every death. It may also change without one. */
  get deaths(): number {
    return this.memory.load(Word.Deaths);
  }

  /** Call before the name is written anywhere else. */
  enter(name: number): void {
    const { memory } = this;
    for (let place: Address = Word.Places; ; place++) {
      memory.compareAndSet(Word.Used, place - Word.Places, place - Word.Places + 1);
      if (memory.compareAndSet(place, VACANT, name)) return;
    }
  }

  has(name: number): boolean {
    return this.find(name) !== undefined;
  }

  /** Call once the thread can run no more JavaScript. It may be repeated. */
  strike(name: number): void {
    const place = this.find(name);
    if (place !== undefined) this.memory.compareAndSet(place, name, VACANT);
    this.toll();
  }

  /** Has every thread call its listeners. */
  toll(): void {
    this.memory.add(Word.Deaths, 1);
    this.memory.notify(Word.Deaths);
  }

  /** Calls `listener`, from the event loop, after any change to `deaths` from now on. */
  subscribe(listener: () => void): void {
    this.listeners.add(listener);
    if (!this.isWatching) this.watch();
  }

  unsubscribe(listener: () => void): void {
    this.listeners.delete(listener);
  }

  private async watch(): Promise<void> {
    this.isWatching = true;
    for (let seen = this.deaths; ;) {
      await this.memory.waitAsync(Word.Deaths, seen);
      seen = this.deaths;
      for (const listener of [...this.listeners]) listener();
    }
  }

  private find(name: number): Address | undefined {
    const end = Word.Places + this.memory.load(Word.Used);
    for (let place: Address = Word.Places; place < end; place++) if (this.memory.load(place) === name) return place;
    return undefined;
  }
}

let current: Roll | undefined;

/** A thread that was given no roll is the first. */
export function roll(): Roll {
  return current ?? joinRoll(new SharedArrayBuffer(Word.Words * 4));
}

/** Call on a new thread, before any user code, with its creator's. */
export function joinRoll(buffer: SharedArrayBuffer): Roll {
  current = new Roll(new Memory(buffer));
  current.enter(THIS_THREAD);
  return current;
}
