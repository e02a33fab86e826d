import type { Member } from '../../scheduler/member.js';
import type { Address, Memory } from '../../scheduler/memory.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { type Arena, Global } from '../arena.js';
import { preciseTime } from '../clock.js';
import { Body, ContextFlag } from '../transport/body.js';
import type { Job } from '../worker/job.js';
import { Attribution } from './attribution.js';
import { record } from './histogram.js';
import { Hold } from './hold.js';
import { Observed, PerWorker, Sample } from './layout.js';
import { Kind, Ring } from './ring.js';

/** The spawner of a task that a socket started. */
export const NO_SPAWNER = -1;

/** The run of a task that is being observed. */
export interface Visit {
  /** The function's address in the `Catalog`. */
  readonly job: Address;
  readonly number: number;
  readonly spawner: number;
  /** How many tasks it stands for in the histograms. If none, it has no `spawnedAt`. */
  readonly weight: number;
  readonly spawnedAt: number;
  readonly startedAt: number;
  /** Whether its function is being called, and followed. */
  isStarting: boolean;
}

/** A worker's side of observing. A task that is not sampled, with nobody tracing or subscribed, costs it one read. */
export class Probe {
  private readonly memory: Memory;
  private readonly worker: number;
  private readonly observed: Address;
  private readonly attribution = new Attribution<Visit>((visit) => this.onSwitch(visit));
  private readonly hold: Hold;
  private readonly trace: Ring | undefined;
  private visits = 0;
  private entering: Visit | undefined = undefined;

  constructor(
    private readonly arena: Arena,
    private readonly member: Member,
  ) {
    this.memory = arena.memory;
    this.worker = member.thread;
    this.observed = arena.global(Global.Observed);
    this.hold = new Hold(arena, this.worker);
    this.trace = this.memory.load(this.observed) & Observed.Traced ? Ring.ofTrace(arena, this.worker) : undefined;
  }

  /** Call just before a task's function, with its record's `Context`. */
  begin(task: TaskId, job: Job, flags: number): Visit | undefined {
    const isWanted = ((flags & ContextFlag.Sampled) | this.memory.get(this.observed)) !== 0;
    return isWanted ? this.visit(task, job, flags) : undefined;
  }

  /** Call when the function has returned a promise. */
  pause(visit: Visit): void {
    if (visit.isStarting) this.attribution.leave();
    visit.isStarting = false;
  }

  /** Call before the outcome is sent, so that whoever gets it can see all this too. */
  end(visit: Visit): void {
    this.pause(visit);
    this.hold.end();
    if (visit.weight > 0)
      record(this.arena, this.worker, PerWorker.RunTime, preciseTime() - visit.startedAt, visit.weight);
  }

  onSteal(task: TaskId, count: number): void {
    this.trace?.write(Kind.Steal, preciseTime(), this.member.table.spawner(task), count);
  }

  onPark(): void {
    this.trace?.write(Kind.Park, preciseTime());
  }

  onWake(): void {
    this.trace?.write(Kind.Wake, preciseTime());
  }

  poll(poller: { poll(): void }): void {
    this.trace?.write(Kind.Poll, preciseTime());
    poller.poll();
    this.trace?.write(Kind.Leave, preciseTime());
  }

  /** A task that was waiting for a socket has not been waiting for a worker. Call before it is queued. */
  onReady(task: TaskId): void {
    if ((this.memory.get(task + Body.Context) & ContextFlag.Sampled) === 0) return;
    this.arena.floats[this.arena.observe.sample(task, Sample.SpawnedAt)] = preciseTime();
  }

  private visit(task: TaskId, job: Job, flags: number): Visit {
    const { arena, attribution } = this;
    attribution.turn(this.memory.get(this.observed) !== 0);
    const weight = flags & ContextFlag.Sampled ? arena.floats[arena.observe.sample(task, Sample.Weight)] : 0;
    const visit: Visit = {
      job: this.memory.get(task + Body.Job),
      number: ++this.visits,
      spawner: job.isReactive ? NO_SPAWNER : this.member.table.spawner(task),
      weight,
      spawnedAt: weight > 0 ? arena.floats[arena.observe.sample(task, Sample.SpawnedAt)] : 0,
      startedAt: preciseTime(),
      isStarting: attribution.isOn,
    };
    if (weight > 0) record(arena, this.worker, PerWorker.QueueWait, visit.startedAt - visit.spawnedAt, weight);
    if (attribution.isOn) {
      this.entering = visit;
      attribution.enter(visit);
    }
    return visit;
  }

  private onSwitch(visit: Visit | undefined): void {
    const { entering } = this;
    this.entering = undefined;
    const now = entering?.startedAt ?? preciseTime();
    this.hold.switchTo(visit, now);
    if (visit === undefined) this.trace?.write(Kind.Leave, now);
    else
      this.trace?.write(
        entering ? Kind.Start : Kind.Resume,
        now,
        visit.job,
        visit.number,
        visit.spawnedAt,
        visit.spawner,
      );
  }
}
