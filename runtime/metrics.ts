import { Stealer } from '../scheduler/local-queue.js';
import { SharedQueue } from '../scheduler/shared-queue.js';
import { TaskTable } from '../scheduler/task-table.js';
import { type Arena, PerThread } from './arena.js';
import { sharedTime } from './clock.js';
import { emptyHistogram, type Histogram, readHistogram } from './observe/histogram.js';
import { PerWorker } from './observe/layout.js';

export interface WorkerMetrics {
  tasksRun: number;
  /** Tasks taken from another worker's local queue. */
  steals: number;
  parks: number;
  /** Time spent doing anything but wait for events. */
  busyMs: number;
  localQueueDepth: number;
  /** Tasks that have started and are waiting at an `await`. */
  suspended: number;
}

/** A reading of live counters, which agree with one another only while the runtime is idle. */
export interface Metrics {
  /** Accepted spawns, nested ones included. */
  spawned: number;
  completed: number;
  failed: number;
  /** By a signal, a timeout, a scope, or a `close` that gave up on them. */
  cancelled: number;
  globalQueueDepth: number;
  /** From a task's spawn, or from when its socket was found ready, to its start. */
  queueWait: Histogram;
  /** From a task's start to its end, with the time that it spent at an `await`. */
  runTime: Histogram;
  workers: WorkerMetrics[];
}

export const enum Counter {
  Spawned,
  Completed,
  Failed,
  Cancelled,
  TasksRun,
  Steals,
  Parks,
  Suspended,
  /** Milliseconds while the worker is parked; while it is awake, that minus the clock, so it runs by itself. */
  Busy,
}

/** One thread's counters. Only that thread writes them. */
export class Counters {
  private readonly floats: Float64Array;
  private readonly start: number;

  constructor(arena: Arena, thread: number) {
    this.floats = arena.floats;
    this.start = arena.of(thread, PerThread.Counters) / 2;
  }

  get(counter: Counter): number {
    return this.floats[this.start + counter];
  }

  set(counter: Counter, value: number): void {
    this.floats[this.start + counter] = value;
  }

  add(counter: Counter, amount: number): void {
    this.floats[this.start + counter] += amount;
  }

  get busyMs(): number {
    const busy = this.get(Counter.Busy);
    return busy < 0 ? busy + sharedTime() : busy;
  }

  setBusy(busyMs: number, awakeAt: number | undefined): void {
    this.set(Counter.Busy, awakeAt === undefined ? busyMs : busyMs - sharedTime(awakeAt));
  }
}

export function emptyMetrics(workers: number): Metrics {
  const idle = () => ({ tasksRun: 0, steals: 0, parks: 0, busyMs: 0, localQueueDepth: 0, suspended: 0 });
  return {
    spawned: 0,
    completed: 0,
    failed: 0,
    cancelled: 0,
    globalQueueDepth: 0,
    queueWait: emptyHistogram(),
    runTime: emptyHistogram(),
    workers: Array.from({ length: workers }, idle),
  };
}

export function readMetrics(arena: Arena): Metrics {
  const { memory, layout } = arena;
  const table = new TaskTable(memory, layout);
  const threads = Array.from({ length: layout.threads }, (_, thread) => new Counters(arena, thread));
  const total = (counter: Counter) => threads.reduce((sum, counters) => sum + counters.get(counter), 0);
  const queues = [layout.globalQueue(), layout.readyQueue(), layout.shelf(), layout.highQueue(), layout.lowQueue()];
  // Outcomes first, so that they never outnumber the spawns.
  const completed = total(Counter.Completed);
  const failed = total(Counter.Failed);
  const cancelled = total(Counter.Cancelled);
  return {
    spawned: total(Counter.Spawned),
    completed,
    failed,
    cancelled,
    globalQueueDepth: queues.reduce((sum, queue) => sum + new SharedQueue(memory, layout, queue).length, 0),
    queueWait: readHistogram(arena, PerWorker.QueueWait),
    runTime: readHistogram(arena, PerWorker.RunTime),
    workers: threads.slice(0, arena.staff).map((counters, worker) => ({
      tasksRun: counters.get(Counter.TasksRun),
      steals: counters.get(Counter.Steals),
      parks: counters.get(Counter.Parks),
      busyMs: counters.busyMs,
      localQueueDepth: new Stealer(memory, layout, table, worker).depth(),
      suspended: counters.get(Counter.Suspended),
    })),
  };
}
