import type { Address } from '../../scheduler/memory.js';
import type { Arena } from '../arena.js';
import { Field, PerWorker, RingBlock, STALL_EVENTS } from './layout.js';

export const enum Kind {
  /** A task's code is entered: for the first time, or in a callback. */
  Start,
  Resume,
  Poll,
  /** Ends any of those three. */
  Leave,
  Steal,
  Park,
  Wake,
  Stall,
  Crash,
}

/**
 * Events from one worker to the host, each of which has its own instance. The worker never waits: when the ring is
 * full it overwrites the oldest event. An event is published by one store, so its writer may die at any point.
 */
export class Ring {
  private readonly head: Address;
  private readonly events: number;
  /** The reader's place. Like the head, it wraps. */
  private tail = 0;

  private constructor(
    private readonly arena: Arena,
    start: number,
    private readonly capacity: number,
  ) {
    this.head = 2 * (start + RingBlock.Head);
    this.events = start + RingBlock.Events;
  }

  static ofTrace(arena: Arena, worker: number): Ring {
    return new Ring(arena, arena.observe.traceRing(worker), arena.observe.traceEvents);
  }

  static ofStalls(arena: Arena, worker: number): Ring {
    return new Ring(arena, arena.observe.of(worker, PerWorker.Stalls), STALL_EVENTS);
  }

  /** How many events have been written and not read, those that are overwritten included. */
  get unread(): number {
    return (this.arena.memory.load(this.head) - this.tail) >>> 0;
  }

  write(kind: Kind, at: number, subject = 0, number = 0, since = 0, spawner = 0): void {
    const { memory, floats } = this.arena;
    const head = memory.get(this.head);
    const event = this.place(head);
    floats[event + Field.Kind] = kind;
    floats[event + Field.At] = at;
    floats[event + Field.Subject] = subject;
    floats[event + Field.Number] = number;
    floats[event + Field.Since] = since;
    floats[event + Field.Spawner] = spawner;
    memory.store(this.head, head + 1);
  }

  /** A copy of the oldest events, `limit` at most, and how many were lost before them. */
  read(limit: number): { events: Float64Array; lost: number } {
    const skipped = this.overwritten;
    this.tail = (this.tail + skipped) | 0;
    const count = Math.min(limit, this.unread, this.capacity - (this.tail & (this.capacity - 1)));
    const first = this.place(this.tail);
    const events = this.arena.floats.slice(first, first + count * Field.Floats);
    const torn = Math.min(count, this.overwritten);
    this.tail = (this.tail + count) | 0;
    return { events: events.subarray(torn * Field.Floats), lost: skipped + torn };
  }

  /** With the one that the writer may be in the middle of replacing. */
  private get overwritten(): number {
    return Math.max(0, this.unread + 1 - this.capacity);
  }

  private place(index: number): number {
    return this.events + (index & (this.capacity - 1)) * Field.Floats;
  }
}
