import type { Address } from '../../scheduler/memory.js';
import { NULL } from '../../scheduler/memory.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { Counter } from '../metrics.js';
import type { Spawner } from '../spawner.js';
import type { Definition, TaskFunction } from '../tasks/definition.js';
import type { TaskContext } from '../tasks/task.js';
import { Body, Outcome } from '../transport/body.js';
import { writeOutcome } from '../transport/outcome.js';
import { Job } from './job.js';
import type { Modules } from './modules.js';
import type { Debt, Pacer } from './pacer.js';

/** A task that has returned a promise. Reused, which saves making two closures for each. */
class Suspension implements Debt {
  task: TaskId = NULL;
  job: Job;
  debtMs = 0;
  round = 0;
  readonly onValue: (value: unknown) => void;
  readonly onError: (error: unknown) => void;

  constructor(runner: Runner, job: Job) {
    this.job = job;
    this.onValue = (value) => runner.resume(this, Outcome.Returned, value);
    this.onError = (error) => runner.resume(this, Outcome.Threw, error);
  }
}

const MAX_SPARE_SUSPENSIONS = 1024;

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === 'object' && value !== null && typeof (value as PromiseLike<unknown>).then === 'function';
}

/** V8 can inline a call whose arguments it can count. */
function call(fn: TaskFunction, context: TaskContext, args: unknown[]): unknown {
  if (args.length === 1) return Reflect.apply(fn, context, [args[0]]);
  if (args.length === 2) return Reflect.apply(fn, context, [args[0], args[1]]);
  return Reflect.apply(fn, context, args);
}

/** Primitives are their own copies. */
function needsNoCopy(value: unknown): boolean {
  return typeof value !== 'object' ? typeof value !== 'function' && typeof value !== 'symbol' : value === null;
}

/** Takes claimed tasks through to their outcomes. */
export class Runner {
  /** Whether a task's function is being called, as opposed to resumed. */
  isStarting = false;
  /** Set when the task being started spawns. */
  hasSpawned = false;
  /** Tasks that have returned a promise, and modules on their way. */
  waiting = 0;
  /** The function of the last task claimed. */
  job: Job | undefined = undefined;
  private jobAddress: Address = NULL;
  private readonly jobsByAddress = new Map<Address, Job>();
  private readonly jobs = new Map<Definition, Job>();
  private readonly spare: Suspension[] = [];
  /** Tasks started since the last `chargeNewcomers` that may be waiting for something outside the runtime. */
  private readonly newcomers: Suspension[] = [];
  private newcomerCount = 0;
  private readonly context: TaskContext;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly spawner: Spawner,
    private readonly modules: Modules,
    private readonly pacer: Pacer,
    private readonly pump: { wake(): void },
  ) {
    this.context = Object.freeze({ workerId: scheduler.thread });
  }

  /** Returns false if microtasks should run before the next task does, lest another thread be kept waiting. */
  start(task: TaskId): boolean {
    const { scheduler, spawner } = this;
    const job = this.jobOf(task);
    if (job.fn === undefined) {
      this.defer(task, job);
      return true;
    }

    scheduler.table.start(task, scheduler.thread);
    spawner.counters.add(Counter.TasksRun, 1);
    this.isStarting = true;
    this.hasSpawned = false;
    let result: unknown;
    try {
      result = call(job.fn, this.context, spawner.payloads.readArguments(task));
      if (isThenable(result)) {
        this.suspend(task, job, result);
        return scheduler.table.spawner(task) === scheduler.thread;
      }
    } catch (error) {
      this.finish(task, job, Outcome.Threw, error);
      return true;
    } finally {
      this.isStarting = false;
    }
    this.finish(task, job, Outcome.Returned, result);
    return true;
  }

  resume(suspension: Suspension, outcome: Outcome, value: unknown): void {
    const { task, job } = suspension;
    suspension.task = NULL;
    if (suspension.debtMs > 0) this.pacer.repay(suspension);
    if (this.spare.length < MAX_SPARE_SUSPENSIONS) this.spare.push(suspension);
    this.waiting--;
    this.spawner.counters.add(Counter.Suspended, -1);
    this.pump.wake();
    this.finish(task, job, outcome, value);
  }

  /** Call once microtasks have run. Returns whether any of the last tasks started is still waiting. */
  chargeNewcomers(now: number): boolean {
    let any = false;
    for (let index = 0; index < this.newcomerCount; index++) {
      const suspension = this.newcomers[index];
      if (suspension.task === NULL) continue;
      this.pacer.charge(suspension, now);
      any = true;
    }
    this.newcomerCount = 0;
    return any;
  }

  private suspend(task: TaskId, job: Job, result: PromiseLike<unknown>): void {
    const suspension = this.spare.pop() ?? new Suspension(this, job);
    // The built-in `then`, which calls back once and never synchronously.
    Promise.prototype.then.call(Promise.resolve(result), suspension.onValue, suspension.onError);
    suspension.task = task;
    if (suspension.job !== job) suspension.job = job;
    this.waiting++;
    this.spawner.counters.add(Counter.Suspended, 1);
    if (!this.hasSpawned) this.newcomers[this.newcomerCount++] = suspension;
  }

  private finish(task: TaskId, job: Job, outcome: Outcome, value: unknown): void {
    const { scheduler, spawner } = this;
    const isLocal = scheduler.table.spawner(task) === scheduler.thread;
    if (isLocal && needsNoCopy(value)) {
      spawner.settle(task, outcome === Outcome.Returned, value);
      return;
    }
    writeOutcome(scheduler, spawner.payloads, task, outcome, value, job.definition);
    if (isLocal) spawner.settleFromRecord(task);
    else scheduler.finish(task);
  }

  private jobOf(task: TaskId): Job {
    const address = this.scheduler.memory.get(task + Body.Job);
    if (address !== this.jobAddress) {
      this.job = this.jobsByAddress.get(address) ?? this.learn(address);
      this.jobAddress = address;
    }
    return this.job as Job;
  }

  private learn(address: Address): Job {
    const definition = this.spawner.catalog.definitionAt(address);
    const job = this.jobs.get(definition) ?? new Job(definition);
    job.fn ??= this.modules.findNow(definition);
    this.jobs.set(definition, job);
    this.jobsByAddress.set(address, job);
    return job;
  }

  /** The task goes back on offer while its module loads, in case another worker is ready sooner. */
  private defer(task: TaskId, job: Job): void {
    if (!job.isLoading) this.load(job);
    this.scheduler.shelve(task);
  }

  private async load(job: Job): Promise<void> {
    job.isLoading = true;
    this.waiting++;
    this.scheduler.addObstacle();
    try {
      job.fn = await this.modules.find(job.definition);
    } catch (error) {
      job.fn = () => {
        throw error;
      };
    }
    this.waiting--;
    this.scheduler.removeObstacle();
    this.pump.wake();
  }
}
