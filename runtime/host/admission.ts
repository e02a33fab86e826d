import { setImmediate } from 'node:timers';
import { throwIfCancelled, type WaitOptions, whenCancelled } from '../cancel/wait.js';
import { QueueFullError } from '../errors.js';

interface Waiter {
  admit(): void;
  reject(reason: unknown): void;
}

/**
 * Enforces `maxPending`. A waiter that is let through has a slot set aside until it spawns, so no more are woken than
 * there is room for. If it has not spawned by the next turn of the event loop, the slot is offered again.
 */
export class Admission {
  private readonly waiters = new Set<Waiter>();
  private promised = 0;
  private isExpiryDue = false;

  constructor(
    private readonly limit: number,
    private readonly pending: () => number,
  ) {}

  /** Returns the reason if a spawn must be refused. */
  refusal(): Error | undefined {
    if (this.promised > 0) this.promised--;
    if (this.pending() < this.limit) return undefined;
    return new QueueFullError(`${this.limit} tasks are pending, which is maxPending; await runtime.capacity() first`);
  }

  capacity(options: WaitOptions | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      throwIfCancelled(options);
      if (this.waiters.size === 0 && this.setSlotAside()) return resolve();
      const stop = whenCancelled(options, (reason) => waiter.reject(reason));
      const leave = (settle: (reason?: never) => void, reason?: unknown) => {
        this.waiters.delete(waiter);
        stop?.();
        settle(reason as never);
      };
      const waiter: Waiter = { admit: () => leave(resolve), reject: (reason) => leave(reject, reason) };
      this.waiters.add(waiter);
    });
  }

  /** Call when tasks may have settled. */
  admitWaiters(): void {
    if (this.waiters.size === 0) return;
    for (const waiter of this.waiters) {
      if (!this.setSlotAside()) return;
      waiter.admit();
    }
  }

  rejectWaiters(reason: unknown): void {
    for (const waiter of this.waiters) waiter.reject(reason);
  }

  private setSlotAside(): boolean {
    if (this.pending() + this.promised >= this.limit) return false;
    this.promised++;
    if (!this.isExpiryDue) setImmediate(this.expire);
    this.isExpiryDue = true;
    return true;
  }

  private readonly expire = (): void => {
    this.isExpiryDue = false;
    this.promised = 0;
    this.admitWaiters();
  };
}
