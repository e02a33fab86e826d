import { performance } from 'node:perf_hooks';
import { NULL } from '../../scheduler/memory.js';
import { type Parked, Status } from '../../scheduler/parking.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { ActivityFlag } from '../activity.js';
import type { Arena } from '../arena.js';
import { coded } from '../errors.js';
import { Counter } from '../metrics.js';
import { Pump } from '../pump.js';
import type { Spawner } from '../spawner.js';
import type { Modules } from './modules.js';
import { Pacer } from './pacer.js';
import { Runner } from './runner.js';

/**
 * A step costs as much as a few tiny tasks, so while they stay tiny more and more are started in each. The cap bounds
 * the delay to the event loop when a function turns slow without warning.
 */
const MAX_STRIDE = Number(process.env.STRIDE ?? 32);
const QUICK_STEP_MS = 0.05;

/** A worker's main loop. */
export class Executor extends Pump {
  readonly arena: Arena;
  readonly modules: Modules;
  private readonly scheduler: Scheduler;
  private readonly spawner: Spawner;
  private readonly pacer = new Pacer(() => this.wake());
  private readonly runner: Runner;
  private readonly activity: ActivityFlag;
  private isSearching = false;
  private isTickDue = false;
  private stride = 1;
  /** When the last step that started tasks began, or zero. */
  private startedAt = 0;
  /** What to subtract from the loop's busy time to get this worker's: its start-up, less its predecessors' work. */
  private readonly busyOffset: number;

  constructor(arena: Arena, scheduler: Scheduler, spawner: Spawner, modules: Modules) {
    super(scheduler);
    this.arena = arena;
    this.scheduler = scheduler;
    this.spawner = spawner;
    this.modules = modules;
    this.runner = new Runner(scheduler, spawner, modules, this.pacer, this);
    this.activity = new ActivityFlag(arena, scheduler);
    this.busyOffset = performance.now() - performance.nodeTiming.idleTime - spawner.counters.busyMs;
    scheduler.steals = spawner.counters.get(Counter.Steals);
  }

  spawn(task: unknown, args: unknown[]): Promise<unknown> {
    if (this.runner.isStarting) {
      this.runner.hasSpawned = true;
    } else {
      if (this.modules.isImportCalling) return Promise.reject(spawnDuringImport());
      this.wake();
      // The caller has resumed, and will now wait for its children.
      this.pacer.forgive();
    }
    if (!this.activity.raised) this.activity.toggle();
    return this.spawner.spawn(task, args);
  }

  protected work(): boolean {
    const { runner, now } = this;
    const anyWaiting = runner.chargeNewcomers(now);
    if (this.startedAt > 0) {
      const elapsed = now - this.startedAt;
      this.pacer.excuse(elapsed);
      this.stride = anyWaiting || elapsed > QUICK_STEP_MS ? 1 : Math.min(MAX_STRIDE, this.stride * 2);
      this.startedAt = 0;
    }

    // Finishing tasks comes before starting them, except on the fairness tick.
    if (!this.isTickDue && this.spawner.collect()) {
      this.stopSearching();
      return true;
    }
    const isTick = this.isTickDue;
    this.isTickDue = false;
    if (!this.pacer.admits(now)) return isTick;
    const first = isTick ? this.scheduler.nextInTurn() : this.scheduler.next();
    if (first === NULL) return isTick;
    this.stopSearching();
    this.startFrom(first);
    return true;
  }

  private startFrom(first: TaskId): void {
    const { runner, scheduler } = this;
    this.startedAt = this.now;
    let task = first;
    for (let left = this.stride; ; ) {
      this.spawner.counters.set(Counter.Steals, scheduler.steals);
      const previous = runner.job;
      if (!runner.start(task) || --left === 0) return;
      // What was learnt about the last function says nothing of this one.
      if (runner.job !== previous && performance.now() - this.now > QUICK_STEP_MS) return;
      task = scheduler.next();
      if (task === NULL) return;
    }
  }

  protected hasWork(): boolean {
    const { scheduler } = this;
    return (
      scheduler.results.mayHaveMail || (this.pacer.isOpen && (scheduler.pinned.mayHaveMail || scheduler.hasWork()))
    );
  }

  protected beginSpin(): boolean {
    const { parking } = this.scheduler;
    if (!this.pacer.isOpen) return false;
    if (!this.isSearching && !parking.mayStartSearching) return this.spawner.pending > 0;
    parking.startSearching();
    this.isSearching = true;
    return true;
  }

  protected beginPark(): Parked {
    const { counters } = this.spawner;
    if (this.activity.raised && this.spawner.pending === 0) this.activity.toggle();
    counters.add(Counter.Parks, 1);
    counters.setBusy(this.busyMs, undefined);
    if (!this.pacer.isOpen) {
      this.stopSearching();
      return Status.Resting;
    }
    this.isSearching = false;
    this.scheduler.parking.wake(this.scheduler.layout.host, Status.Napping);
    return this.runner.waiting > 0 ? Status.Dozing : Status.Asleep;
  }

  protected onWake(isSearching: boolean): void {
    this.isSearching = isSearching;
    this.spawner.counters.setBusy(this.busyMs, this.now);
  }

  protected override beforeTurn(): void {
    this.isTickDue = true;
    this.stopSearching();
  }

  private get busyMs(): number {
    return this.now - performance.nodeTiming.idleTime - this.busyOffset;
  }

  private stopSearching(): void {
    if (!this.isSearching) return;
    this.isSearching = false;
    this.scheduler.stopSearching();
  }
}

function spawnDuringImport(): Error {
  return coded(
    Error,
    'ERR_SPAWN_DURING_IMPORT',
    'A module called spawn while a worker was importing it. Every worker imports a task module, ' +
      'so move that call into main(async () => { ... }) or into a task.',
  );
}
