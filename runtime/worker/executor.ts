import { performance } from 'node:perf_hooks';
import { NULL } from '../../scheduler/memory.js';
import { type Parked, Status } from '../../scheduler/parking.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { ActivityFlag } from '../activity.js';
import type { Arena } from '../arena.js';
import { Counter } from '../metrics.js';
import { Probe } from '../observe/probe.js';
import { Pump } from '../pump.js';
import type { Observer, Spawner } from '../spawning/spawner.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { Jobs } from './jobs.js';
import { type Modules, spawnDuringImport } from './modules.js';
import { Network } from './network.js';
import { Pacer } from './pacer.js';
import { Placement } from './placement.js';
import { Runner } from './runner.js';
import { Search } from './search.js';
import { adaptStride, isClockDue, QUICK_STEP_MS } from './stride.js';
import { Timesheet } from './timesheet.js';

interface Setup {
  readonly cpus: number;
  readonly pollerBackend: string | undefined;
}

/** A worker's main loop. */
export class Executor extends Pump {
  readonly arena: Arena;
  readonly modules: Modules;
  readonly scheduler: Scheduler;
  readonly spawner: Spawner;
  readonly pollerBackend: string | undefined;
  private readonly network: Network;
  private readonly placement: Placement;
  private readonly pacer = new Pacer(() => this.wake());
  private readonly jobs: Jobs;
  private readonly runner: Runner;
  private readonly activity: ActivityFlag;
  private readonly probe: Probe;
  private readonly search: Search;
  private readonly timesheet: Timesheet;
  private tickAt = 0;
  private stride = 1;
  /** How many of the scheduler's steals have been counted. */
  private steals = 0;
  /** Tasks started since this worker last ran out. */
  private burst = 0;
  /** When the last step that started tasks began, or zero. */
  private startedAt = 0;
  /** Whether the last task started was a socket's. */
  private hasReacted = false;

  constructor(arena: Arena, scheduler: Scheduler, spawner: Spawner, modules: Modules, setup: Setup) {
    super(scheduler);
    this.pollerBackend = setup.pollerBackend;
    spawner.wake = () => this.wake();
    this.arena = arena;
    this.scheduler = scheduler;
    this.spawner = spawner;
    this.modules = modules;
    this.jobs = new Jobs(arena, scheduler, spawner.catalog, modules, spawner.wake);
    this.probe = new Probe(arena, scheduler);
    this.runner = new Runner(scheduler, spawner, this.jobs, this.pacer, this.probe, this);
    this.placement = new Placement(arena, scheduler, this.runner, this.pacer, spawner.wake);
    this.network = new Network(arena, scheduler, this.placement, this.probe, spawner.wake);
    this.activity = new ActivityFlag(arena, scheduler);
    this.search = new Search(scheduler, setup.cpus, {
      look: () => this.patience.record(this.hasWork()),
      spin: (ms) => this.spin(ms),
    });
    this.timesheet = new Timesheet(spawner.counters, this.runner, this.jobs, this.placement);
  }

  get isStartingTask(): boolean {
    return this.runner.isStarting;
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

  /** See `Spawner.hold`. The caller does not wait for the task. */
  hold(task: TaskHandle, args: unknown[], observer: Observer): TaskId {
    // The caller falls back on `spawn`, which says why it is refused.
    if (!this.runner.isStarting && this.modules.isImportCalling) return NULL;
    this.wake();
    if (!this.activity.raised) this.activity.toggle();
    return this.spawner.hold(task, args, observer);
  }

  protected work(): boolean {
    const { runner, now } = this;
    if (this.hasReacted) {
      // Callbacks that its microtasks queued may give the socket back, and must not wait behind a long task.
      this.hasReacted = false;
      if (runner.lastFinished === undefined) return true;
    }
    this.timesheet.judgeSlice(this.now);
    const anyWaiting = runner.chargeNewcomers(now);
    if (this.scheduler.poller !== undefined) this.placement.review(now);
    if (this.startedAt > 0) {
      const elapsed = now - this.startedAt;
      this.pacer.excuse(elapsed);
      this.stride = anyWaiting ? 1 : adaptStride(this.stride, elapsed);
      this.startedAt = 0;
    }

    // Finishing tasks comes before starting them, except on the fairness tick.
    const isAdmitting = this.pacer.admits(now);
    const isTick = isAdmitting && now >= this.tickAt;
    const ticked = isTick ? this.tick() : NULL;
    if (ticked === NULL && this.spawner.collect()) {
      this.search.stop();
      return true;
    }
    const first = ticked || (isAdmitting ? this.scheduler.next() : NULL);
    if (first === NULL) return false;
    this.search.stop();
    this.startFrom(first);
    return true;
  }

  private tick(): TaskId {
    this.tickAt = this.now + this.scheduler.fairnessInterval;
    if (this.network.attach()) this.placement.review(this.now);
    this.network.onTick(this.now);
    this.spawner.sampler.review(this.now);
    return this.scheduler.nextInTurn();
  }

  /** An arrow function for speed; see `Spawner`. */
  private readonly startFrom = (first: TaskId): void => {
    const { runner, scheduler, jobs } = this;
    this.startedAt = this.now;
    let task = first;
    for (let left = this.stride; ;) {
      if (scheduler.steals !== this.steals) this.countSteal(task);
      this.burst++;
      const previous = jobs.last;
      const job = jobs.of(task);
      if (scheduler.poller !== undefined && !this.placement.takeOn(task, job, this.now)) return;
      this.hasReacted = job.isReactive;
      if (!runner.start(task, job) || --left === 0 || job.isReactive) return;
      const isUnproven = job !== previous || isClockDue(left);
      if (isUnproven && performance.now() - this.now > QUICK_STEP_MS) return;
      task = scheduler.next();
      if (task === NULL) return;
    }
  };

  private countSteal(task: TaskId): void {
    const count = this.scheduler.steals - this.steals;
    this.steals += count;
    this.spawner.counters.add(Counter.Steals, count);
    this.probe.onSteal(task, count);
  }

  protected hasWork(): boolean {
    const { scheduler } = this;
    return scheduler.results.mayHaveMail || (this.pacer.isOpen && scheduler.hasWorkForItself());
  }

  protected linger(): boolean {
    const burst = this.burst;
    this.burst = 0;
    if (!this.isAvailable || this.network.isBusy(this.now)) return false;
    return this.search.linger(burst, this.spawner.pending > 0, this.isWaiting);
  }

  protected beginPark(): Parked {
    if (this.activity.raised && this.spawner.isIdle) this.activity.toggle();
    this.spawner.counters.add(Counter.Parks, 1);
    this.timesheet.onPark(this.now);
    this.probe.onPark();
    if (this.network.attach()) this.placement.onIdle(this.now);
    if (!this.isAvailable) {
      this.search.stop();
      return Status.Resting;
    }
    this.search.isOn = false;
    this.scheduler.parking.endNap(this.scheduler.layout.host);
    // The port to the host is always there. Anything else may call user code.
    return this.isWaiting || process.getActiveResourcesInfo().length > 1 ? Status.Dozing : Status.Asleep;
  }

  protected override onParked(): void {
    this.network.onParked();
  }

  protected onWake(isSearching: boolean): void {
    this.placement.wokeAt = this.now;
    this.network.onWake();
    this.search.isOn = isSearching;
    this.timesheet.onWake(this.now);
    this.probe.onWake();
    this.spawner.sampler.review(this.now);
  }

  protected override beforeUserCode(): void {
    this.timesheet.judgeSlice(this.now);
    this.search.stop();
  }

  /** Whether this worker would take whatever task is announced. */
  private get isAvailable(): boolean {
    return this.pacer.isOpen && this.scheduler.takesShared;
  }

  private get isWaiting(): boolean {
    return this.runner.waiting + this.jobs.loading > 0;
  }
}
