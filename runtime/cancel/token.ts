import { clearTimeout, setTimeout } from 'node:timers';
import { NULL } from '../../scheduler/memory.js';
import type { Errand } from '../spawning/errand.js';
import type { Cell } from './cell.js';
import { Source } from './source.js';
import type { Tokens } from './tokens.js';
import { NO_SOURCES } from './wait.js';

/** One thread's end of a `Cell`. */
export class Token extends Source {
  readonly cell: Cell;
  /** On the thread that owns the cell: what cancels it, and the task that a timeout would be blamed on. */
  sources = NO_SOURCES;
  isOwner = false;
  timed: { readonly label: string } | undefined = undefined;
  /** This thread's tasks that are running under the cell. Their spawners keep it alive. */
  running = 0;
  /** This thread's unsettled spawns, scopes and cells under it. */
  holds = 0;
  /** False once the cell may have been reused. */
  isLive = true;
  private readonly tokens: Tokens;
  /** A list through the errands themselves, which is several times cheaper than a `Set`. */
  private newest: Errand | undefined = undefined;
  private timer: NodeJS.Timeout | undefined = undefined;

  constructor(tokens: Tokens, cell: Cell) {
    super();
    this.tokens = tokens;
    this.cell = cell;
  }

  override get cancelled(): boolean {
    if (!this.hasFired && this.isLive) {
      const cause = this.cell.findCancelled();
      if (cause !== NULL) this.onCancel(this.tokens.reasonIn(cause, this));
    }
    return this.hasFired;
  }

  override get shared(): Token {
    return this;
  }

  override retain(): void {
    if (this.holds++ === 0) this.tokens.hold(this);
  }

  override release(): void {
    if (--this.holds === 0) this.tokens.unhold(this);
  }

  add(errand: Errand): void {
    this.retain();
    errand.older = this.newest;
    if (this.newest !== undefined) this.newest.newer = errand;
    this.newest = errand;
  }

  remove(errand: Errand): void {
    const { older, newer } = errand;
    if (older !== undefined) older.newer = newer;
    if (newer !== undefined) newer.older = older;
    else this.newest = older;
    errand.older = errand.newer = undefined;
    this.release();
  }

  override onCancel(reason: unknown): void {
    if (this.hasFired) return;
    if (this.isLive) this.tokens.publish(this.cell, reason);
    const errands: Errand[] = [];
    for (let errand = this.newest; errand !== undefined; errand = errand.older) errands.push(errand);
    super.onCancel(reason);
    for (const errand of errands.reverse()) errand.cancel(reason);
  }

  override cancelWhole(reason: unknown): void {
    if (this.isLive && this.cell.isRelay && this.cell.parent !== NULL) {
      const whole = this.tokens.enter(this.cell.parent);
      whole.onCancel(reason);
      this.tokens.leave(whole);
    }
    this.onCancel(reason);
  }

  /** The clock starts on another thread, unannounced. Sleeping for as long as it is sure to last is never too long. */
  watchClock(): void {
    clearTimeout(this.timer);
    const left = this.cancelled ? undefined : this.cell.msLeft;
    if (left !== undefined) this.timer = setTimeout(() => this.watchClock(), Math.max(1, left)).unref();
  }

  end(): void {
    this.isLive = false;
    if (this.timer !== undefined) clearTimeout(this.timer);
  }
}
