import { addon, type Flag, Result } from './addon.js';
import { check } from './system-error.js';

/** A batch holds half as many events. */
const MAX_REPORTS = 512;

/** One thread's connection to a native poller. */
export class Watch {
  private readonly poller: number;
  private readonly watcher: number;
  private readonly onReport: (token: number, flags: Flag) => void;
  private readonly reports: Float64Array;
  /** Where in `reports` the token is that `onReport` was last given. */
  private current = 0;

  /** `reports` holds each token from when the poller gives it until `onReport` returns or calls `forgetReport`. */
  constructor(
    poller: number,
    onReport: (token: number, flags: Flag) => void,
    onEvents: () => void,
    reports: Float64Array = new Float64Array(2 * MAX_REPORTS),
  ) {
    this.reports = reports;
    this.poller = poller;
    this.onReport = onReport;
    const watcher = addon().createWatcher(poller, onEvents);
    this.watcher = watcher === Result.Stale ? watcher : check(watcher, 'uv_poll_init');
  }

  /** Never blocks. Returns false once the poller has been destroyed. */
  collect(): boolean {
    const { reports } = this;
    const count = addon().collect(this.poller, reports);
    for (let index = 0; index < count; index++) {
      this.current = 2 * index;
      this.onReport(reports[2 * index], reports[2 * index + 1] | 0);
      this.forgetReport();
    }
    if (count === Result.Stale) addon().closeWatcher(this.watcher);
    return count !== Result.Stale;
  }

  forgetReport(): void {
    this.reports[this.current] = 0;
  }

  /** While on, the event loop calls `onEvents` whenever `collect` may find something. */
  set(isOn: boolean, holdsLoop: boolean): void {
    addon().setWatcher(this.watcher, isOn, holdsLoop);
  }
}
