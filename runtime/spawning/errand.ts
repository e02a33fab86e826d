import type { TaskId } from '../../scheduler/task-table.js';
import type { Token } from '../cancel/token.js';
import type { Releases } from '../codec/handles.js';
import type { Message } from '../codec/message.js';
import { hash } from '../hash.js';
import type { Settings } from '../tasks/settings.js';
import { ANY_WORKER } from '../transport/courier.js';
import type { Spawner } from './spawner.js';

/** The worker that a task's settings tie it to, if any. */
export function homeOf({ worker, key }: Settings, workers: number): number {
  return worker ?? (key === undefined ? ANY_WORKER : (hash(String(key)) >>> 8) % workers);
}

/** What a spawner keeps for a task that needs more than its promise settled. */
export class Errand {
  token: Token | undefined = undefined;
  /** Neighbours in the token's list. */
  older: Errand | undefined = undefined;
  newer: Errand | undefined = undefined;
  promise: Promise<unknown> | undefined = undefined;
  private cleanups: (() => void)[] | undefined = undefined;
  private releases: Releases | undefined = undefined;
  private isAwaitingStrand = false;
  private hasEnded = false;

  constructor(
    private readonly spawner: Spawner,
    readonly id: TaskId,
    private readonly settings: Settings,
  ) {}

  runUnder(token: Token): void {
    this.token = token;
    token.add(this);
  }

  onEnd(cleanup: () => void): void {
    this.cleanups ??= [];
    this.cleanups.push(cleanup);
  }

  /** Takes charge of the handles that move with the task's arguments. */
  carry(message: Message): void {
    if (message.movers.length === 0) return;
    this.releases = [];
    for (const cleanup of message.commit(this.releases)) this.onEnd(cleanup);
  }

  dispatch(promise: Promise<unknown>): void {
    const { strand, timeout, supervisor, isUnlimited, track } = this.settings;
    if (track !== undefined) this.onEnd(track());
    if (supervisor !== undefined) supervisor.accepted++;
    if (isUnlimited) this.spawner.unlimited++;
    if (timeout !== undefined) this.token?.watchClock();
    // A getter among the arguments may have cancelled it, before there was a promise to reject.
    const isCancelled = this.token?.hasFired;
    this.promise = promise;
    if (isCancelled) {
      this.spawner.withdraw(this.id);
      return;
    }
    if (strand === undefined) {
      this.queue();
      return;
    }
    this.isAwaitingStrand = true;
    // The record's state stays `Free` meanwhile: if this thread dies, the task goes with its place in the strand.
    this.spawner.heldBack++;
    strand.enter().then((guard) => {
      this.spawner.heldBack--;
      if (this.hasEnded) return guard.release();
      this.isAwaitingStrand = false;
      this.onEnd(() => guard.release());
      this.spawner.wake();
      this.queue();
    });
  }

  /** Call as the promise is rejected. */
  reportFailure(): void {
    const { supervisor } = this.settings;
    if (supervisor !== undefined) this.promise?.catch(supervisor.fail);
  }

  /** Rejects the promise now. The record is freed now too if no worker has it, and otherwise when the task stops. */
  cancel(reason: unknown): void {
    if (this.hasEnded || this.promise === undefined) return;
    const { table, thread } = this.spawner.member;
    this.spawner.rejectEarly(this, reason);
    if (this.isAwaitingStrand || table.claim(this.id, thread)) this.spawner.withdraw(this.id);
  }

  end(): void {
    if (this.settings.isUnlimited && this.promise !== undefined && !this.hasEnded) this.spawner.unlimited--;
    this.hasEnded = true;
    if (this.cleanups !== undefined) for (const cleanup of this.cleanups) cleanup();
    this.token?.remove(this);
  }

  private queue(): void {
    const { id } = this;
    const { member } = this.spawner;
    const { priority, arm } = this.settings;
    const home = member.table.home(id);
    if (arm !== undefined) this.arm(arm);
    else if (home !== ANY_WORKER) member.pin(id, home);
    else if (priority === 'high' || priority === 'low') member.submitWithPriority(id, priority);
    else member.submit(id);
    if (this.releases !== undefined) for (const release of this.releases) release();
  }

  private arm(arm: (task: TaskId) => void): void {
    try {
      arm(this.id);
    } catch (error) {
      this.spawner.payloads.discard(this.id);
      this.spawner.settle(this.id, false, error);
    }
  }
}
