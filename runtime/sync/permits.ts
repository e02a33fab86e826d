import type { Memory } from '../../scheduler/memory.js';
import { throwIfCancelled, type WaitOptions } from '../cancel/wait.js';
import { coded, WorkerCrashedError } from '../errors.js';
import { roll, THIS_THREAD } from '../roll.js';
import { wrongType } from '../validate.js';
import { Bell } from './bell.js';
import { ready } from './budget.js';
import { type Attempted, BLOCKED, Line, Waiter } from './line.js';
import { Seats, Word } from './seats.js';
import type { State } from './state.js';

export const MAX_PERMITS = 2 ** 30;

/**
 * A lock or some permits, held until `release` or the end of a `using` block. It cannot be sent to another thread.
 *
 * @example
 * using guard = await mutex.lock();
 */
export class Guard implements Disposable {
  #permits: Permits | undefined;
  readonly #count: number;

  /** @internal */
  constructor(permits: Permits, count: number) {
    this.#permits = permits;
    this.#count = count;
  }

  /** Throws `ERR_ALREADY_RELEASED` the second time. */
  release(): void {
    const permits = this.#permits;
    if (permits === undefined) throw coded(Error, 'ERR_ALREADY_RELEASED', 'The guard has already been released');
    this.#permits = undefined;
    permits.release(this.#count);
  }

  /** Releases it, unless that has been done. */
  [Symbol.dispose](): void {
    if (this.#permits !== undefined) this.release();
  }
}

class Request extends Waiter<Guard> {
  constructor(
    private readonly permits: Permits,
    readonly count: number,
    readonly ticket: number,
    private readonly losses: number,
  ) {
    super(permits.line);
  }

  protected attempt(): Attempted<Guard> {
    const guard = this.permits.take(this.count, this.ticket);
    // Second, because a loss is counted before the permits come free.
    if (this.permits.losses === this.losses) return guard ?? BLOCKED;
    guard?.release();
    throw new WorkerCrashedError('The thread that held the lock died, so what the lock guards may be half changed');
  }

  protected override onLeave(): void {
    this.permits.withdraw(this.count);
  }
}

interface Terms {
  /** Whether the death of a thread that has all the permits is an error to those who are waiting. */
  readonly isLock?: boolean;
  /** The name under which this thread holds permits. They come back when it leaves the roll. */
  readonly holder?: number;
}

/**
 * A fair counting semaphore, of which the locks are special cases.
 *
 * Waiters draw tickets from one counter. One may take permits only if enough would be left for the threads that were
 * waiting before it. So no latecomer overtakes anybody, yet a busy thread holds up only the permits that it wants.
 *
 * @internal
 */
export class Permits {
  readonly line: Line;
  private readonly memory: Memory;
  private readonly seats: Seats;
  private readonly isLock: boolean;
  private wanted = 0;

  constructor(
    state: State,
    readonly total: number,
    { isLock = false, holder = THIS_THREAD }: Terms = {},
  ) {
    this.memory = state.memory;
    this.line = new Line(new Bell(state, Word.Bell));
    this.seats = new Seats(state.memory, total, roll(), holder, () => this.line.bell.ring());
    this.isLock = isLock;
  }

  get available(): number {
    this.seats.evictDead();
    return this.seats.available;
  }

  get losses(): number {
    return this.isLock ? this.memory.get(Word.Losses) : 0;
  }

  get isPoisoned(): boolean {
    this.seats.evictDead();
    return this.losses !== 0;
  }

  tryAcquire(count: number): Guard | undefined {
    return this.line.isClear() ? this.take(count, undefined) : undefined;
  }

  /** The caller has its place in the queue by the time this returns. */
  acquire(count: number, options: WaitOptions | undefined): Promise<Guard> {
    try {
      throwIfCancelled(options);
    } catch (error) {
      return Promise.reject(error);
    }
    const guard = this.tryAcquire(count);
    if (guard !== undefined) return ready(guard);
    const promise = new Request(this, count, this.memory.add(Word.LastTicket, 1), this.losses).wait(options);
    this.want(count);
    return promise;
  }

  async run<T>(count: number, body: () => T, options: WaitOptions | undefined): Promise<Awaited<T>> {
    if (typeof body !== 'function') throw wrongType('The code to run', 'a function', body);
    const guard = await this.acquire(count, options);
    try {
      return await body();
    } finally {
      guard.release();
    }
  }

  take(count: number, ticket: number | undefined): Guard | undefined {
    return this.seats.take(count, ticket) ? new Guard(this, count) : undefined;
  }

  release(count: number): void {
    this.seats.give(count);
    this.line.bell.ring();
  }

  withdraw(count: number): void {
    this.want(-count);
    // Permits that were being kept for this thread may now be another's. If there are none, a release is still to come.
    if (this.seats.available > 0) this.line.bell.ring();
  }

  private want(count: number): void {
    this.wanted += count;
    this.seats.want(Math.min(this.wanted, this.total), (this.line.first as Request | undefined)?.ticket ?? 0);
  }
}
