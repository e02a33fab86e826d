import { NULL } from '../../scheduler/memory.js';
import { Status } from '../../scheduler/parking.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { Patience, SPIN_MS } from '../patience.js';
import { Search } from '../worker/search.js';
import { adaptStride, isClockDue, QUICK_STEP_MS } from '../worker/stride.js';
import type { Costs } from './costs.js';
import type { Frame, Frames } from './frames.js';
import type { Activity, Core } from './machine.js';

/**
 * Makes the calls to the scheduler that `Executor` and `Pump` make for tasks that only compute and spawn, on a machine
 * with a core to spare. Those two cannot run here, being tied to Node's clock and event loop.
 */
export class VirtualWorker {
  parks = 0;
  private readonly search: Search;
  private suspended = 0;
  /** Tasks whose last child has settled. They go on when the step ends, as microtasks do. */
  private readonly resumable: Frame[] = [];
  private tickAt = 0;
  private stride = 1;
  private burst = 0;
  private readonly patience = new Patience();

  constructor(
    readonly scheduler: Scheduler,
    private readonly core: Core,
    private readonly frames: Frames,
    private readonly costs: Costs,
  ) {
    this.search = new Search(scheduler, Infinity, { look: () => this.hasWork(), spin: this.planSpin });
  }

  *run(): Activity {
    for (;;) {
      this.core.spend(this.costs.step);
      yield;
      if (yield* this.work()) {
        yield* this.resume();
        continue;
      }
      yield;
      if (!this.patience.allowsSpin() || !(yield* this.linger())) yield* this.park();
    }
  }

  private get nowMs(): number {
    return this.core.clock / 1000;
  }

  private *work(): Activity<boolean> {
    const { scheduler, nowMs } = this;
    const isTick = nowMs >= this.tickAt;
    if (isTick) this.tickAt = nowMs + scheduler.fairnessInterval;
    const ticked = isTick ? scheduler.nextInTurn() : NULL;
    const hasCollected = ticked === NULL && this.collect();
    const first = hasCollected ? NULL : ticked || scheduler.next();
    if (first === NULL && !hasCollected) return false;
    if (this.search.isOn) {
      yield;
      this.search.stop();
    }
    if (first !== NULL) yield* this.startFrom(first, nowMs);
    return true;
  }

  private collect(): boolean {
    let any = false;
    for (let id = this.scheduler.nextResult(); id !== NULL; id = this.scheduler.nextResult()) {
      this.settle(this.frames.open(this.core, id));
      any = true;
    }
    return any;
  }

  private *startFrom(first: TaskId, startedAt: number): Activity {
    for (let id = first, left = this.stride; id !== NULL; id = this.scheduler.next()) {
      this.burst++;
      if (!(yield* this.start(id)) || --left === 0) break;
      if (isClockDue(left) && this.nowMs - startedAt > QUICK_STEP_MS) break;
      yield;
    }
    this.stride = adaptStride(this.stride, this.nowMs - startedAt);
  }

  /** Returns false if the step should end here, as `Runner.start` does. */
  private *start(id: TaskId): Activity<boolean> {
    const { scheduler, core, frames, costs } = this;
    const frame = frames.open(core, id);
    const { microseconds, children = [] } = frame.task;
    scheduler.table.start(id, scheduler.thread);
    core.spend(costs.task / 2 + microseconds);
    if (children.length === 0) {
      yield;
      this.finish(frame);
      return true;
    }
    for (const child of children) {
      core.spend(costs.task / 2);
      yield;
      frames.spawn(scheduler, core, child, frame);
    }
    this.suspended++;
    return scheduler.table.spawner(id) === scheduler.thread;
  }

  private *resume(): Activity {
    for (let frame = this.resumable.pop(); frame !== undefined; frame = this.resumable.pop()) {
      yield;
      this.suspended--;
      this.finish(frame);
    }
  }

  private finish(frame: Frame): void {
    const { scheduler } = this;
    if (scheduler.table.spawner(frame.id) === scheduler.thread) this.settle(frame);
    else this.frames.sendBack(scheduler, this.core, frame);
  }

  private settle(frame: Frame): void {
    this.frames.release(this.scheduler, frame);
    const parent = frame.parent as Frame;
    if (--parent.unsettledChildren === 0) this.resumable.push(parent);
  }

  private hasWork(): boolean {
    return this.scheduler.results.mayHaveMail || this.scheduler.hasWorkForItself();
  }

  private *linger(): Activity<boolean> {
    const { burst } = this;
    this.burst = 0;
    return this.search.linger(burst, this.scheduler.pool.inUse > 0, this.suspended > 0) && (yield* this.spin());
  }

  /** A spin lets the other threads run, so it cannot happen inside the call that asks for it. */
  private readonly planSpin = (delayMs: number): boolean => {
    this.core.spend(Math.max(0, delayMs) * 1000);
    return true;
  };

  private *spin(): Activity<boolean> {
    const deadline = this.nowMs + SPIN_MS;
    do {
      yield;
      if (this.hasWork()) return this.patience.record(true);
    } while (this.nowMs < deadline);
    return this.patience.record(false);
  }

  private *park(): Activity {
    const { parking, layout } = this.scheduler;
    const status = this.suspended > 0 ? Status.Dozing : Status.Asleep;
    this.parks++;
    yield;
    parking.endNap(layout.host);
    parking.park(status);
    const sleeps = !this.hasWork() && parking.woken(status) !== undefined;
    yield;
    this.search.isOn = parking.unpark() || !sleeps;
  }
}
