/** The one way in which anything here waits: in a line on its own thread, at a bell that all threads share. */

import { throwIfCancelled, type WaitOptions, whenCancelled } from '../cancel/wait.js';
import type { Bell, Listener } from './bell.js';
import { deliver, ready } from './budget.js';

export const BLOCKED = Symbol('blocked');
export type Attempted<T> = T | typeof BLOCKED;

/** An operation that has had to wait. */
export abstract class Waiter<T = unknown> {
  previous: Waiter | undefined = undefined;
  next: Waiter | undefined = undefined;
  private resolve: ((value: unknown) => void) | undefined = undefined;
  private reject: ((reason: unknown) => void) | undefined = undefined;
  private stopWatching: (() => void) | undefined = undefined;

  constructor(protected readonly line: Line) {}

  /** Does the whole operation, or nothing. Called only at the front of the line. */
  protected abstract attempt(): Attempted<T>;
  /** Called once it is out of the line. */
  protected onLeave(_succeeded: boolean): void {}

  /** Call in the same tick as `throwIfCancelled`. */
  wait(options: WaitOptions | undefined): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.stopWatching = whenCancelled(options, (reason) => this.cancel(reason));
      this.join(resolve, reject);
    });
  }

  join(resolve: (value: T) => void, reject: (reason: unknown) => void): void {
    this.resolve = resolve as (value: unknown) => void;
    this.reject = reject;
    this.line.add(this);
  }

  /** Does nothing once the wait is over. */
  cancel(reason: unknown): void {
    if (this.reject === undefined) return;
    this.fail(reason);
    this.line.poll();
  }

  /** Returns whether the wait is over. */
  advance(): boolean {
    let value: Attempted<T>;
    try {
      value = this.attempt();
    } catch (error) {
      this.fail(error);
      return true;
    }
    if (value === BLOCKED) return false;
    this.leave(true);
    deliver(this.resolve as (value: unknown) => void, value);
    return true;
  }

  private fail(reason: unknown): void {
    this.reject?.(reason);
    this.leave(false);
  }

  private leave(succeeded: boolean): void {
    this.reject = undefined;
    this.stopWatching?.();
    this.line.remove(this);
    this.onLeave(succeeded);
  }
}

/** A waiter with nothing to undo. */
class Retry<T> extends Waiter<T> {
  constructor(
    line: Line,
    protected readonly attempt: () => Attempted<T>,
  ) {
    super(line);
  }
}

/** One thread's waiters for one thing, first in, first out. */
export class Line implements Listener {
  place = 0;
  first: Waiter | undefined = undefined;
  private last: Waiter | undefined = undefined;
  private isPolling = false;

  constructor(readonly bell: Bell) {}

  /** Does the operation now, or else as soon as it can be done, after those that came before it. */
  perform<T>(attempt: () => Attempted<T>, options: WaitOptions | undefined): Promise<T> {
    try {
      throwIfCancelled(options);
      const value = this.isClear() ? attempt() : BLOCKED;
      return value === BLOCKED ? new Retry(this, attempt).wait(options) : ready(value);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Whether a newcomer may try, once those who were here first have. */
  isClear(): boolean {
    return this.first === undefined || (this.poll() && this.first === undefined);
  }

  add(waiter: Waiter): void {
    waiter.previous = this.last;
    if (this.last === undefined) this.first = waiter;
    else this.last.next = waiter;
    this.last = waiter;
    if (this.first === waiter) this.bell.add(this);
  }

  remove(waiter: Waiter): void {
    const { previous, next } = waiter;
    if (previous === undefined) this.first = next;
    else previous.next = next;
    if (next === undefined) this.last = previous;
    else next.previous = previous;
    waiter.previous = waiter.next = undefined;
    if (this.first === undefined) this.bell.remove(this);
  }

  poll(): boolean {
    // An attempt that succeeds may ring this very bell, and the loop will try the next waiter anyway.
    if (this.isPolling) return false;
    this.isPolling = true;
    let progressed = false;
    while (this.first?.advance()) progressed = true;
    this.isPolling = false;
    return progressed;
  }
}
