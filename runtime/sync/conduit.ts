import { performance } from 'node:perf_hooks';
import type { Memory } from '../../scheduler/memory.js';
import { Encoder } from '../codec/encoder.js';
import { ChannelClosedError } from '../errors.js';
import { roll, THIS_THREAD } from '../roll.js';
import { Bell } from './bell.js';
import { depot } from './depot/client.js';
import { type Content, refuseMoves, seal } from './letter.js';
import { Ring, Word } from './ring.js';
import type { State } from './state.js';

const enum Ending {
  Open,
  Closed,
  /** The error is in the ring's last slot. */
  Failed,
}

/** The senders' lock holds its holder's thread, negated if another thread wants to hear when it is free. */
const NOBODY = 0;
/** A sender holds the lock for one copy, so this many tries fail only if it has been descheduled. */
const LOCK_TRIES = 64;
const NAP_MS = 0.05;
/** After this long, the holder may have died. A guess. */
const PATIENCE_MS = 250;

/** Stands for the value after the last one of a closed ring. */
export const END = Symbol('end');

/** What a channel and a broadcast have in common: the sending end of a ring, its closing, and its two bells. */
export abstract class Conduit {
  readonly messageBell: Bell;
  readonly roomBell: Bell;
  protected readonly memory: Memory;
  protected readonly ring: Ring;
  private failure: { readonly error: unknown } | undefined = undefined;

  constructor(
    state: State,
    readonly capacity: number,
  ) {
    this.memory = state.memory;
    this.ring = new Ring(state, capacity);
    this.messageBell = new Bell(state, Word.MessageBell);
    this.roomBell = new Bell(state, Word.RoomBell);
  }

  /** Called under the lock when the ring is full. Returns whether it no longer is. */
  protected abstract makeRoom(head: number): boolean;

  get isClosed(): boolean {
    return this.memory.load(Word.Ending) !== Ending.Open;
  }

  /** Sends now if there is room. Unless `mustKnow`, it also gives up on finding another sender in the way. */
  put(content: Content, mustKnow: boolean): boolean {
    const { memory, ring } = this;
    if (mustKnow) this.lock();
    else if (!this.tryLock()) return false;
    try {
      this.checkOpen();
      const tail = memory.get(Word.Tail);
      if (((tail - memory.get(Word.KnownHead)) | 0) >= this.capacity && !this.findRoom(tail)) return false;
      ring.write(ring.slot(tail), tail, content);
      memory.store(Word.Tail, (tail + 1) | 0);
      if (typeof content !== 'number') content.commit();
      return true;
    } finally {
      this.unlock();
    }
  }

  checkOpen(): void {
    if (this.memory.get(Word.Ending) !== Ending.Open) throw new ChannelClosedError('Cannot send on a closed channel');
  }

  close(error: unknown): void {
    if (this.isClosed) return;
    const letter = error === undefined ? undefined : sealThrown(error);
    this.lock();
    try {
      if (this.isClosed) return;
      if (letter !== undefined) {
        this.ring.write(this.ring.lastSlot, this.memory.get(Word.Tail), letter);
        this.failure = { error };
      }
      this.memory.store(Word.Ending, letter === undefined ? Ending.Closed : Ending.Failed);
    } finally {
      this.unlock();
    }
    this.roomBell.ring();
  }

  /** Whether nothing will ever come at `index`. The tail is read second, when it can no longer move. */
  endsAt(index: number): boolean {
    return this.isClosed && this.memory.load(Word.Tail) === index;
  }

  /** Call at the end. Throws the error that the ring was closed with, if there is one. */
  throwFailure(): void {
    if (this.memory.load(Word.Ending) !== Ending.Failed) return;
    const { ring } = this;
    this.failure ??= { error: ring.open(ring.peek(ring.lastSlot), 'read') };
    throw this.failure.error;
  }

  private findRoom(tail: number): boolean {
    const head = this.memory.load(Word.Head);
    this.memory.set(Word.KnownHead, head);
    return ((tail - head) | 0) < this.capacity || this.makeRoom(head);
  }

  /** Every step of a send leaves the ring whole, so the lock can simply be taken from a dead thread. */
  private tryLock(): boolean {
    const { memory } = this;
    for (let tries = 0; !memory.compareAndSet(Word.Sender, NOBODY, THIS_THREAD); tries++) {
      const holder = tries < LOCK_TRIES ? NOBODY : memory.load(Word.Sender);
      if (holder === NOBODY) continue;
      const isAlive = roll().has(Math.abs(holder));
      if (memory.compareAndSet(Word.Sender, holder, isAlive ? -Math.abs(holder) : -THIS_THREAD)) return !isAlive;
    }
    return true;
  }

  private lock(): void {
    let deadline: number | undefined;
    while (!this.tryLock()) {
      deadline ??= performance.now() + PATIENCE_MS;
      // The thread that would notice the death may be this one. The depot notices too.
      if (performance.now() > deadline) depot().summon();
      this.memory.wait(Word.Sender, this.memory.load(Word.Sender), NAP_MS);
    }
  }

  private unlock(): void {
    const isWanted = this.memory.exchange(Word.Sender, NOBODY) < 0;
    this.messageBell.ring();
    if (isWanted) this.roomBell.ring();
  }
}

function sealThrown(error: unknown): Content {
  const encoder = Encoder.acquire();
  encoder.thrown(error);
  return seal(refuseMoves(encoder, 'close: error'));
}
