import { type Layout, TaskRecord } from './layout.js';
import type { Address, Memory } from './memory.js';

/** The address of a task's record. */
export type TaskId = Address;

export const enum Phase {
  Free,
  /** Any worker may claim it. */
  Queued,
  /** Only the worker in the state word may claim it. */
  Pinned,
  /** The worker in the state word holds it, but has run none of its code. */
  Claimed,
  Running,
  /** The body holds the outcome. */
  Finished,
  /** Filled, but in no queue until something that it waits for releases it. */
  Waiting,
  /** Not a task but words that several threads share. A hint to it means that they have changed. */
  Notice,
}

const enum OwnerWord {
  /** Holds the thread plus one, so that zero is nobody. */
  ThreadBits = 9,
  ThreadMask = (1 << ThreadBits) - 1,
}

export type Priority = 'high' | 'normal' | 'low';

/** Holds the task's home plus one, or else one of these. */
const enum RouteWord {
  Normal = 0,
  High = OwnerWord.ThreadMask + 1,
  Low = 2 * High,
}

const enum StateWord {
  PhaseBits = 3,
  PhaseMask = (1 << PhaseBits) - 1,
}

function state(phase: Phase, worker: number): number {
  return (worker << StateWord.PhaseBits) | phase;
}

/**
 * The state words: a phase and a worker for each task.
 *
 * They alone say who has a task. A queue entry is only a hint of where to look, so it may be stale or duplicated, and
 * a queue operation cut short by its thread's death can lose a hint but never a task.
 *
 *     Free -> (Waiting ->) Queued or Pinned -> Claimed -> Running -> Finished -> Free
 *
 * Only `claim` is contended. Every other step has one possible writer: the spawner, the claimant, or the supervisor
 * once the claimant is dead. A stale hint to a reused record claims the new task, which is as good as any other.
 */
export class TaskTable {
  private readonly memory: Memory;
  private readonly layout: Layout;

  constructor(memory: Memory, layout: Layout) {
    this.memory = memory;
    this.layout = layout;
  }

  /** Makes a task, with everything written before this call, claimable by any worker. */
  offer(task: TaskId): void {
    this.memory.store(task + TaskRecord.State, Phase.Queued);
  }

  offerTo(task: TaskId, worker: number): void {
    this.setHome(task, worker);
    this.memory.store(task + TaskRecord.State, state(Phase.Pinned, worker));
  }

  /** Takes a task and names its claimant in one step. */
  claim(task: TaskId, worker: number): boolean {
    return this.memory.compareAndSet(task + TaskRecord.State, Phase.Queued, state(Phase.Claimed, worker));
  }

  claimPinned(task: TaskId, worker: number): boolean {
    const pinned = state(Phase.Pinned, worker);
    return this.memory.compareAndSet(task + TaskRecord.State, pinned, state(Phase.Claimed, worker));
  }

  claimWaiting(task: TaskId, worker: number): boolean {
    return this.memory.compareAndSet(task + TaskRecord.State, Phase.Waiting, state(Phase.Claimed, worker));
  }

  keepBack(task: TaskId, phase: Phase.Waiting | Phase.Notice): void {
    this.memory.store(task + TaskRecord.State, phase);
  }

  /** From here on the task is never run again. A plain write will do: it matters only after this thread's exit. */
  start(task: TaskId, worker: number): void {
    this.memory.set(task + TaskRecord.State, state(Phase.Running, worker));
  }

  finish(task: TaskId, worker: number): void {
    this.memory.store(task + TaskRecord.State, state(Phase.Finished, worker));
  }

  free(task: TaskId): void {
    this.memory.set(task + TaskRecord.Route, RouteWord.Normal);
    this.memory.set(task + TaskRecord.State, Phase.Free);
  }

  assign(task: TaskId, spawner: number, ticket: number): void {
    this.memory.set(task + TaskRecord.Owner, (ticket << OwnerWord.ThreadBits) | (spawner + 1));
  }

  assignIfUnowned(task: TaskId, spawner: number): boolean {
    return this.memory.compareAndSet(task + TaskRecord.Owner, 0, spawner + 1);
  }

  phase(task: TaskId): Phase {
    return this.memory.load(task + TaskRecord.State) & StateWord.PhaseMask;
  }

  /** A plain read, for a record that only this thread could change now. */
  ownPhase(task: TaskId): Phase {
    return this.memory.get(task + TaskRecord.State) & StateWord.PhaseMask;
  }

  /** The phase and its worker, from a single read. */
  inspect(task: TaskId): { phase: Phase; worker: number } {
    const word = this.memory.load(task + TaskRecord.State);
    return { phase: word & StateWord.PhaseMask, worker: word >> StateWord.PhaseBits };
  }

  spawner(task: TaskId): number {
    return (this.memory.get(task + TaskRecord.Owner) & OwnerWord.ThreadMask) - 1;
  }

  ticket(task: TaskId): number {
    return this.memory.get(task + TaskRecord.Owner) >>> OwnerWord.ThreadBits;
  }

  /** The worker that the task is pinned to, or -1. */
  home(task: TaskId): number {
    return (this.memory.get(task + TaskRecord.Route) & OwnerWord.ThreadMask) - 1;
  }

  setHome(task: TaskId, worker: number): void {
    this.memory.set(task + TaskRecord.Route, worker + 1);
  }

  priority(task: TaskId): Priority {
    const route = this.memory.get(task + TaskRecord.Route);
    return route === RouteWord.High ? 'high' : route === RouteWord.Low ? 'low' : 'normal';
  }

  setPriority(task: TaskId, priority: 'high' | 'low'): void {
    this.memory.set(task + TaskRecord.Route, priority === 'high' ? RouteWord.High : RouteWord.Low);
  }

  /** Every record that has been handed to a thread, free ones included. */
  *all(): Generator<TaskId> {
    const { start, used } = this.layout.records;
    const end = start + this.memory.load(used);
    for (let task = start; task < end; task += TaskRecord.Words) yield task;
  }
}
