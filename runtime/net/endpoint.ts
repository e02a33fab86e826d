import { setImmediate } from 'node:timers';
import { throwIfCancelled, type WaitOptions, whenCancelled } from '../cancel/wait.js';
import { coded } from '../errors.js';
import { addon, Flag, Trigger } from '../poller/addon.js';
import { closedError } from '../poller/system-error.js';
import { type Driven, driver } from './driver.js';
import { type Operation, type Outcome, outcomeOf, Waiter } from './operation.js';

export type Direction = Flag.Readable | Flag.Writable;

export const enum State {
  Open,
  Closed,
  Moved,
}

/** Operations that may finish at once, one after another, before the event loop gets a turn. A guess. */
const BUDGET = 32;
/** How much may wait to be written before a further write is refused. */
const MAX_QUEUED_BYTES = 64 * 2 ** 20;

/** A native socket on the thread that owns it. Each direction's operations run in order, waiting when they must. */
export class Endpoint implements Driven {
  readonly handle: number;
  /** Anything but `Open` refuses new operations. */
  state = State.Open;
  onEnd: (() => void) | undefined = undefined;
  /** Set by a short read and cleared by the next event. In between, reading would be a wasted system call. */
  seemsEmpty = false;
  /** An edge is not repeated for an end or an error that arrived behind the data, so a short read then proves nothing. */
  hasEnding = false;
  private reader: Waiter | undefined = undefined;
  private writer: Waiter | undefined = undefined;
  private armed = Flag.None;
  private isDriven = false;
  private budget = BUDGET;
  private queuedBytes = 0;

  constructor(handle: number) {
    this.handle = handle;
  }

  openHandle(): number {
    if (this.state !== State.Open) throw this.refusal();
    return this.handle;
  }

  isWaiting(direction: Direction): boolean {
    return this.first(direction) !== undefined;
  }

  /** Never waits, and never overtakes an operation that is waiting. */
  tryNow<Value>(direction: Direction, operation: Operation<Value>): Value | undefined {
    if (this.state === State.Closed && operation.ifClosed !== undefined) return operation.ifClosed;
    this.openHandle();
    return this.isWaiting(direction) ? undefined : operation.attempt();
  }

  run<Value>(direction: Direction, operation: Operation<Value>, options?: WaitOptions): Promise<Outcome<Value>> {
    try {
      throwIfCancelled(options);
      const value = this.tryNow(direction, operation);
      if (value === undefined) return this.enqueue(direction, operation, options) as Promise<Outcome<Value>>;
      if (--this.budget > 0) return Promise.resolve(outcomeOf(value));
      this.budget = BUDGET;
      return new Promise((resolve) => setImmediate(resolve, outcomeOf(value)));
    } catch (error) {
      operation.abandon?.();
      return Promise.reject(error);
    }
  }

  onEvent(flags: Flag): void {
    if (flags === Flag.Gone) this.close();
    if (!driver().hasEdges) this.armed = Flag.None;
    if (flags & (Flag.Hangup | Flag.Error)) this.hasEnding = true;
    if (flags !== Flag.Writable) this.seemsEmpty = false;
    this.budget = BUDGET;
    this.advance(Flag.Readable);
    this.advance(Flag.Writable);
  }

  /** Has `onEnd` called even if it is another thread that closes the socket. No operation may wait from now on. */
  watchForClose(): void {
    driver().arm(this, Flag.None, Trigger.Once);
    this.isDriven = true;
  }

  close(): void {
    if (this.state !== State.Open) return;
    addon().close(this.handle);
    this.end(State.Closed);
  }

  /** The caller must release the handle, which is this thread's until then. */
  leave(): void {
    this.end(State.Moved);
  }

  private end(state: State): void {
    this.state = state;
    if (this.isDriven) driver().forget(this);
    for (let waiter = this.reader ?? this.writer; waiter !== undefined; waiter = this.reader ?? this.writer) {
      this.dequeue(waiter === this.reader ? Flag.Readable : Flag.Writable, waiter);
      if (waiter.operation.ifClosed === undefined) waiter.reject(this.refusal());
      else waiter.resolve(waiter.operation.ifClosed);
    }
    this.onEnd?.();
  }

  private refusal(): Error {
    if (this.state === State.Closed) return closedError();
    return coded(Error, 'ERR_SOCKET_MOVED', 'The socket has been passed to a task or handed off');
  }

  private first(direction: Direction): Waiter | undefined {
    return direction === Flag.Readable ? this.reader : this.writer;
  }

  private setFirst(direction: Direction, waiter: Waiter | undefined): void {
    if (direction === Flag.Readable) this.reader = waiter;
    else this.writer = waiter;
  }

  private arm(direction: Direction): void {
    if (this.armed & direction) return;
    driver().arm(this, this.armed | direction);
    this.armed |= direction;
    this.isDriven = true;
  }

  private enqueue(direction: Direction, operation: Operation<unknown>, options?: WaitOptions): Promise<unknown> {
    if (operation.size !== undefined && this.queuedBytes > MAX_QUEUED_BYTES) {
      throw coded(Error, 'ERR_WRITE_QUEUE_FULL', 'Over 64 MiB is waiting for the peer to read it; await each write');
    }
    this.arm(direction);
    return new Promise((resolve, reject) => {
      const waiter = new Waiter(operation, resolve, reject);
      this.setFirst(direction, waiter.join(this.first(direction)));
      this.queuedBytes += operation.size ?? 0;
      driver().countWaiting(1);
      waiter.stopListening = whenCancelled(options, (reason) => this.cancel(direction, waiter, reason));
    });
  }

  private cancel(direction: Direction, waiter: Waiter, reason: unknown): void {
    this.dequeue(direction, waiter);
    waiter.operation.abandon?.();
    waiter.reject(reason);
    // The next may need no more than has been read already. It may also be about to be cancelled itself.
    queueMicrotask(() => this.advance(direction));
  }

  private dequeue(direction: Direction, waiter: Waiter): void {
    this.setFirst(direction, waiter.leave(this.first(direction)));
    this.queuedBytes -= waiter.operation.size ?? 0;
    driver().countWaiting(-1);
    waiter.stopListening?.();
  }

  private advance(direction: Direction): void {
    for (let waiter = this.first(direction); waiter !== undefined; waiter = this.first(direction)) {
      try {
        const value = waiter.operation.attempt();
        if (value === undefined) {
          this.arm(direction);
          return;
        }
        waiter.resolve(outcomeOf(value));
      } catch (error) {
        waiter.operation.abandon?.();
        waiter.reject(error);
      }
      this.dequeue(direction, waiter);
    }
  }
}
