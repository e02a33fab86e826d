import { Result } from '../poller/addon.js';
import { check } from '../poller/system-error.js';

/** `undefined` is an operation's way to say that it would block, so one with nothing to return returns this. */
export const DONE = Symbol('done');

export interface Operation<Value> {
  /** Makes what progress it can without blocking. If that is not enough, it returns `undefined` and is called again. */
  attempt(): Value | undefined;
  /** Called if it fails, or is cancelled while it waits. */
  abandon?(): void;
  /** Its value if the socket is closed, where that is no failure. */
  readonly ifClosed?: Value;
  /** The bytes that it keeps in memory while it waits. */
  readonly size?: number;
}

export type Outcome<Value> = Value extends typeof DONE ? undefined : Value;

export function outcomeOf<Value>(value: Value): Outcome<Value> {
  return (value === DONE ? undefined : value) as Outcome<Value>;
}

/** Turns a result of the addon into an attempt's. */
export function attempted(result: number, syscall: string): number | undefined {
  return result === Result.WouldBlock ? undefined : check(result, syscall);
}

/** An operation that is waiting, in a ring with the others that wait in its direction. */
export class Waiter {
  readonly operation: Operation<unknown>;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: unknown) => void;
  stopListening: (() => void) | undefined = undefined;
  private next: Waiter = this;
  private previous: Waiter = this;

  constructor(operation: Operation<unknown>, resolve: (value: unknown) => void, reject: (error: unknown) => void) {
    this.operation = operation;
    this.resolve = resolve;
    this.reject = reject;
  }

  /** Both take the ring's first waiter, and return its first waiter afterwards. */
  join(first: Waiter | undefined): Waiter {
    if (first === undefined) return this;
    this.next = first;
    this.previous = first.previous;
    first.previous.next = this;
    first.previous = this;
    return first;
  }

  leave(first: Waiter | undefined): Waiter | undefined {
    if (this.next === this) return undefined;
    this.previous.next = this.next;
    this.next.previous = this.previous;
    return first === this ? this.next : first;
  }
}
