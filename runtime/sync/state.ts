/** What every primitive has: a buffer of its own, and one object on each thread that stands for it. */

import { Memory } from '../../scheduler/memory.js';
import { describe, type Handle, registerHandle } from '../codec/handles.js';
import { THIS_THREAD } from '../roll.js';
import { weigh } from '../transport/ballast.js';
import { checkNotTopLevel } from './top-level.js';

export const enum Header {
  /** Together, a name that no other primitive in the process has. */
  Creator,
  Serial,
  /** Descriptions that have not yet been revived. Each may be all that is left of the primitive. */
  InTransit,
  /** Counts revivals, so that the depot can tell that one happened while it was asking around. */
  Arrivals,
  /** Set once `shared` has it, after which any thread may ask for it at any time. */
  IsPermanent,
  Words,
}

/** Each state lasts as long as its buffer, which a loan or a binding may hold after the program has dropped it. */
const states = new WeakMap<SharedArrayBuffer, State>();
const travelled = new Map<string, WeakRef<State>>();
const departures = new FinalizationRegistry<string>((name) => isHeldHere(name) || travelled.delete(name));
/** A wait for a lock ends when its holder dies. One at these needs a living party. */
const MEETING_PLACES = ['Channel', 'Broadcast', 'Barrier'];
let meetsPermanently = false;
let serial = 0;
let arrivals = 0;
/** The memory that the constructor being called is to use instead of allocating. */
let arriving: Memory | undefined;

function nameOf(memory: Memory): string {
  return `${memory.get(Header.Creator)}:${memory.get(Header.Serial)}`;
}

export function isHeldHere(name: string): boolean {
  return travelled.get(name)?.deref() !== undefined;
}

/** How many times a primitive has reached this thread. */
export function arrivalsHere(): number {
  return arrivals;
}

/** For primitives that reach a task without being revived, as bound ones do. */
export function countArrival(): void {
  arrivals++;
}

export function isPrimitive(buffer: SharedArrayBuffer): boolean {
  return states.has(buffer);
}

/** Whether any task on this thread can wait for another without having been given anything to wait on. */
export function hasPermanentMeetingPlace(): boolean {
  return meetsPermanently;
}

export function makePermanent(buffer: SharedArrayBuffer): void {
  const state = states.get(buffer);
  if (state === undefined) return;
  state.memory.store(Header.IsPermanent, 1);
  notePermanent(state.kind);
}

function notePermanent(kind: string): void {
  meetsPermanently ||= MEETING_PLACES.includes(kind);
}

export class State {
  readonly memory: Memory;
  /** Until another thread may have the buffer, nobody needs to watch it. */
  isShared = false;
  onShared: (() => void)[] = [];
  private name: string | undefined = undefined;

  /** `size` is the argument of the owner's constructor. */
  constructor(
    readonly owner: Primitive,
    readonly kind: string,
    private readonly size: number,
    words: number,
  ) {
    if (arriving === undefined) {
      checkNotTopLevel(kind);
      this.memory = new Memory(weigh(new SharedArrayBuffer(words * 4)));
      this.memory.set(Header.Creator, THIS_THREAD);
      this.memory.set(Header.Serial, ++serial);
    } else {
      this.memory = arriving;
      arriving = undefined;
      this.isShared = true;
      this.register();
    }
  }

  /** Returns the name, by which this thread will know the primitive for as long as it holds it. */
  register(): string {
    if (this.name === undefined) {
      this.name = nameOf(this.memory);
      states.set(this.memory.buffer, this);
      travelled.set(this.name, new WeakRef(this));
      departures.register(this, this.name);
    }
    return this.name;
  }

  describe(): readonly [string, Description] {
    this.register();
    this.memory.add(Header.InTransit, 1);
    this.isShared = true;
    for (const listener of this.onShared.splice(0)) listener();
    return [this.kind, [this.memory.buffer, this.size]];
  }
}

type Description = readonly [buffer: SharedArrayBuffer, size: number];

/** A channel, lock or barrier. It can be passed to tasks and sent through channels, and stays the same one. */
export abstract class Primitive {
  /** @internal */
  protected readonly state: State;

  /** @internal */
  constructor(kind: string, size: number, words: number) {
    this.state = new State(this, kind, size, words);
    Object.defineProperty(this, 'state', { enumerable: false });
  }

  /** @internal */
  [describe](): readonly [string, unknown] {
    return this.state.describe();
  }
}

export function registerPrimitive(kind: string, Class: new (size: number) => Primitive): void {
  registerHandle<Description>(kind, ([buffer, size]): Handle => {
    const known = states.get(buffer);
    const memory = known?.memory ?? new Memory(buffer);
    noteArrival(memory);
    if (memory.load(Header.IsPermanent) !== 0) notePermanent(kind);
    const state = known ?? travelled.get(nameOf(memory))?.deref();
    if (state !== undefined) return state.owner;
    arriving = memory;
    return new Class(size);
  });
}

function noteArrival(memory: Memory): void {
  countArrival();
  memory.add(Header.Arrivals, 1);
  // A bound argument is described once and revived by every worker.
  for (let count = memory.load(Header.InTransit); count > 0; count = memory.load(Header.InTransit)) {
    if (memory.compareAndSet(Header.InTransit, count, count - 1)) return;
  }
}
