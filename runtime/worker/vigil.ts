import { performance } from 'node:perf_hooks';
import { setTimeout } from 'node:timers';
import { Status } from '../../scheduler/parking.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import { ALERT_MS, type Placement } from './placement.js';

const LOOK_MS = 1;
/** Enough to last from one of the attendant's alerts to the next. */
const QUIET_LOOKS = ALERT_MS / LOOK_MS + 1;

interface Lookout {
  poll(): void;
  /** `isNeeded` if this worker should now take I/O tasks. Otherwise the traffic has stopped. */
  onEnd(isNeeded: boolean): void;
}

/**
 * While there is traffic, an idle worker looks in on the attendant each millisecond, which costs far less than waking
 * for every event. If tasks are ready and the attendant has not moved, it calls for help.
 */
export class Vigil {
  isKept = false;
  private timer: NodeJS.Timeout | undefined = undefined;
  private pulse = 0;
  private quietLooks = 0;
  private wasWaiting = false;

  constructor(
    private readonly placement: Placement,
    private readonly scheduler: Scheduler,
    private readonly lookout: Lookout,
  ) {}

  keepIfBusy(): void {
    if (this.placement.pulse !== this.pulse || this.scheduler.ready.length > 0) this.keep();
  }

  keep(): void {
    this.quietLooks = 0;
    if (this.isKept) return;
    this.isKept = true;
    this.wasWaiting = false;
    this.pulse = this.placement.pulse;
    this.timer = this.timer?.refresh() ?? setTimeout(this.look, LOOK_MS).unref();
  }

  end(): void {
    this.isKept = false;
  }

  private readonly look = (): void => {
    if (!this.isKept) return;
    const now = performance.now();
    if (this.isAttendantStuck()) this.placement.reportStuck();
    const isNeeded = this.placement.wantsEvents(now);
    this.isKept = !isNeeded && this.quietLooks < QUIET_LOOKS;
    if (this.isSureToLast) this.placement.postponeAlert(now);
    if (this.isKept) this.timer?.refresh();
    else this.lookout.onEnd(isNeeded);
  };

  /** A worker that is awake, or has callbacks to come, may be held up without notice. */
  private get isSureToLast(): boolean {
    const { parking, thread } = this.scheduler;
    return this.isKept && this.quietLooks === 0 && parking.statusOf(thread) === Status.Asleep;
  }

  private isAttendantStuck(): boolean {
    const { scheduler, wasWaiting } = this;
    const { pulse } = this.placement;
    const hasMoved = pulse !== this.pulse;
    const isAwake = scheduler.parking.statusOf(scheduler.attendant) === Status.Active;
    this.pulse = pulse;
    if (!hasMoved) this.lookout.poll();
    this.wasWaiting = !hasMoved && scheduler.ready.length > 0;
    this.quietLooks = hasMoved || this.wasWaiting ? 0 : this.quietLooks + 1;
    // One that is parked may be computing in a callback, or may be just about to wake for this very event.
    return this.wasWaiting && (isAwake || wasWaiting);
  }
}
