import { NULL } from '../../scheduler/memory.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { Counter } from '../metrics.js';
import type { Probe, Visit } from '../observe/probe.js';
import { isThenable, needsNoCopy } from '../predicates.js';
import type { Spawner } from '../spawning/spawner.js';
import type { TaskFunction } from '../tasks/definition.js';
import type { TaskContext } from '../tasks/task.js';
import { callWrapped, type Wrapper } from '../tasks/wrapper.js';
import { Body, ContextFlag, Outcome } from '../transport/body.js';
import { dropArguments, dropResult, writeOutcome } from '../transport/outcome.js';
import { CancellableRun, Context } from './context.js';
import type { Job } from './job.js';
import type { Jobs } from './jobs.js';
import type { Debt, Pacer } from './pacer.js';

/** A task that has returned a promise. Reused, which saves making two closures for each. */
class Suspension implements Debt {
  task: TaskId = NULL;
  job: Job;
  run: CancellableRun | undefined = undefined;
  visit: Visit | undefined = undefined;
  debtMs = 0;
  round = 0;
  isCharge = false;
  readonly onValue: (value: unknown) => void;
  readonly onError: (error: unknown) => void;

  constructor(runner: Runner, job: Job) {
    this.job = job;
    this.onValue = (value) => runner.resume(this, Outcome.Returned, value);
    this.onError = (error) => runner.resume(this, Outcome.Threw, error);
  }
}

const MAX_SPARE_SUSPENSIONS = 1024;
const builtInThen = Promise.prototype.then;

/** V8 can inline a call whose arguments it can count. */
function call(fn: TaskFunction, context: TaskContext, args: unknown[]): unknown {
  if (args.length === 1) return Reflect.apply(fn, context, [args[0]]);
  if (args.length === 2) return Reflect.apply(fn, context, [args[0], args[1]]);
  return Reflect.apply(fn, context, args);
}

function callInContext(
  fn: TaskFunction,
  context: TaskContext,
  args: unknown[],
  flags: number,
  run: CancellableRun | undefined,
): unknown {
  const bare = () => {
    const result = call(fn, context, args);
    // A lazy thenable, such as a query builder, does its work in `then`, which must be in the task's context too.
    return isThenable(result) ? Promise.resolve(result) : result;
  };
  const wrappers = flags & ContextFlag.Wrapped ? (args.pop() as Wrapper[]) : undefined;
  const body = wrappers === undefined ? bare : () => callWrapped(wrappers, bare, args);
  return run?.needsFrame ? run.inFrame(body) : body();
}

/** Takes claimed tasks through to their outcomes. `start` and `resume` are arrow functions for speed; see `Spawner`. */
export class Runner {
  /** Whether a task's function is being called, as opposed to resumed. */
  isStarting = false;
  /** Set when the task being started spawns. */
  hasSpawned = false;
  /** Tasks that have returned a promise. */
  waiting = 0;
  /** Those of them that a long task would hold up: they wait for the outside world, and are quick themselves. */
  charges = 0;
  /** The jobs of the tasks that last started or else first resumed, and last finished. The executor clears them. */
  lastRun: Job | undefined = undefined;
  lastFinished: Job | undefined = undefined;
  private readonly spare: Suspension[] = [];
  /** Tasks started since the last `chargeNewcomers` that may be waiting for something outside the runtime. */
  private readonly newcomers: Suspension[] = [];
  private newcomerCount = 0;
  private readonly context: TaskContext;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly spawner: Spawner,
    private readonly jobs: Jobs,
    private readonly pacer: Pacer,
    private readonly probe: Probe,
    private readonly pump: { wake(): void },
  ) {
    this.context = Object.freeze(new Context(scheduler.thread));
  }

  /** Returns false if microtasks should run before the next task does, lest another thread be kept waiting. */
  readonly start = (task: TaskId, job: Job): boolean => {
    const { scheduler, spawner } = this;
    if (job.fn === undefined) {
      this.jobs.defer(task, job);
      return true;
    }

    scheduler.table.start(task, scheduler.thread);
    const flags = scheduler.memory.get(task + Body.Context);
    const from = scheduler.table.spawner(task);
    const isStolen = from !== scheduler.thread && from !== scheduler.layout.host;
    const run = flags === 0 && !isStolen ? undefined : CancellableRun.of(spawner, task, flags, isStolen);
    if (run?.isCancelledAtStart(flags)) {
      dropArguments(scheduler, spawner.payloads, task);
      this.finish(task, job, run, Outcome.Threw, undefined);
      return true;
    }

    spawner.counters.add(Counter.TasksRun, 1);
    this.lastRun = job;
    this.isStarting = true;
    this.hasSpawned = false;
    let outcome = Outcome.Returned;
    let result: unknown;
    const visit = this.probe.begin(task, job, flags);
    try {
      const args = spawner.payloads.readArguments(task);
      const context = run === undefined ? this.context : new Context(scheduler.thread, run);
      const isBare = (flags & ContextFlag.Wrapped) === 0 && run?.needsFrame !== true;
      result = isBare ? call(job.fn, context, args) : callInContext(job.fn, context, args, flags, run);
      if (isThenable(result)) {
        if (visit !== undefined) this.probe.pause(visit);
        this.suspend(task, job, run, result).visit = visit;
        this.isStarting = false;
        return from === scheduler.thread;
      }
    } catch (error) {
      outcome = Outcome.Threw;
      result = error;
    }
    this.isStarting = false;
    if (visit !== undefined) this.probe.end(visit);
    this.finish(task, job, run, outcome, result);
    return true;
  };

  readonly resume = (suspension: Suspension, outcome: Outcome, value: unknown): void => {
    const { task, job, run, visit } = suspension;
    if (visit !== undefined) this.probe.end(visit);
    suspension.task = NULL;
    suspension.run = undefined;
    if (suspension.debtMs > 0) this.pacer.repay(suspension);
    if (this.spare.length < MAX_SPARE_SUSPENSIONS) this.spare.push(suspension);
    if (suspension.isCharge) this.charges--;
    suspension.isCharge = false;
    job.isWarm = true;
    this.lastRun ??= job;
    this.waiting--;
    this.spawner.counters.add(Counter.Suspended, -1);
    this.pump.wake();
    this.finish(task, job, run, outcome, value);
  };

  /** Call once microtasks have run. Returns whether any of the last tasks started is still waiting. */
  chargeNewcomers(now: number): boolean {
    let any = false;
    for (let index = 0; index < this.newcomerCount; index++) {
      const suspension = this.newcomers[index];
      if (suspension.task === NULL) continue;
      const { isReactive, reputation } = suspension.job;
      const { isLong } = reputation;
      suspension.job.isWarm = true;
      suspension.isCharge = isReactive || !isLong;
      if (suspension.isCharge) this.charges++;
      // Pacing requests that only wait would cap how many a server has in flight.
      if (isLong || !isReactive) this.pacer.charge(suspension, now);
      any = true;
    }
    this.newcomerCount = 0;
    return any;
  }

  private suspend(task: TaskId, job: Job, run: CancellableRun | undefined, result: PromiseLike<unknown>): Suspension {
    const suspension = this.spare.pop() ?? new Suspension(this, job);
    // Only the built-in `then` is sure to call back once, and never synchronously.
    const promise = result.then === builtInThen ? result : new Promise((resolve) => resolve(result));
    promise.then(suspension.onValue, suspension.onError);
    suspension.task = task;
    suspension.run = run;
    run?.suspend();
    if (suspension.job !== job) suspension.job = job;
    this.waiting++;
    this.spawner.counters.add(Counter.Suspended, 1);
    if (!this.hasSpawned || job.isReactive) this.newcomers[this.newcomerCount++] = suspension;
    return suspension;
  }

  private finish(task: TaskId, job: Job, run: CancellableRun | undefined, outcome: Outcome, result: unknown): void {
    const { scheduler, spawner } = this;
    this.lastFinished = job;
    const isUnwanted = run?.end() === true;
    if (isUnwanted && outcome === Outcome.Returned) dropResult(result);
    const value = isUnwanted ? undefined : result;
    const isLocal = scheduler.table.spawner(task) === scheduler.thread;
    if (isLocal && needsNoCopy(value)) {
      spawner.settle(task, outcome === Outcome.Returned, value);
      return;
    }
    const releases = writeOutcome(scheduler, spawner.payloads, task, outcome, value, job.definition);
    if (isLocal) spawner.settleFromRecord(task);
    else scheduler.finish(task);
    if (releases !== undefined) for (const release of releases) release();
  }
}
