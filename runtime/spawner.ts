import type { Member } from '../scheduler/member.js';
import { NULL } from '../scheduler/memory.js';
import type { TaskId } from '../scheduler/task-table.js';
import { type Arena, MAX_TASKS } from './arena.js';
import { Encoder } from './codec/encoder.js';
import type { Message } from './codec/message.js';
import { cloneError } from './codec/refusal.js';
import { QueueFullError, WorkerCrashedError } from './errors.js';
import { Counter, Counters } from './metrics.js';
import { Catalog } from './tasks/catalog.js';
import type { Definition } from './tasks/definition.js';
import { notATask, TaskHandle } from './tasks/task.js';
import { Body, Outcome } from './transport/body.js';
import { ANY_WORKER, type Courier } from './transport/courier.js';
import { NO_KEYS, needsParcel, Payloads } from './transport/payloads.js';

type Resolve = (value: unknown) => void;

/** Few enough that the spawns which these results prompt reach the workers before they run dry. A guess. */
const RESULTS_PER_BATCH = 64;

/** One thread's outstanding tasks, from `spawn` until their promises settle. */
export class Spawner {
  readonly catalog: Catalog;
  readonly payloads: Payloads;
  readonly counters: Counters;
  protected readonly arena: Arena;
  protected readonly member: Member;
  /** These three are indexed by ticket. `resolve` can reject as well, which saves keeping a second closure. */
  private readonly resolvers: (Resolve | undefined)[] = [];
  private readonly tasks: (TaskHandle | undefined)[] = [];
  private readonly loanKeys = new Map<number, readonly number[]>();

  constructor(arena: Arena, member: Member, courier: Courier) {
    this.arena = arena;
    this.member = member;
    this.catalog = new Catalog(arena);
    this.payloads = new Payloads(arena, member.thread, courier);
    this.counters = new Counters(arena, member.thread);
  }

  get pending(): number {
    return this.member.pool.inUse;
  }

  spawn(task: unknown, args: unknown[]): Promise<unknown> {
    let id: TaskId;
    try {
      id = this.prepare(task, args);
    } catch (error) {
      return Promise.reject(error);
    }
    const ticket = this.member.table.ticket(id);
    if (ticket >= this.resolvers.length) this.grow();
    this.tasks[ticket] = task as TaskHandle;
    this.counters.add(Counter.Spawned, 1);
    const home = this.member.table.home(id);
    if (home === ANY_WORKER) this.member.submit(id);
    else this.member.pin(id, home);
    return new Promise((resolve) => {
      this.resolvers[ticket] = resolve;
    });
  }

  /** Settles some of the tasks that have finished on other threads. Returns whether there were any. */
  collect(): boolean {
    for (let count = 0; count < RESULTS_PER_BATCH; count++) {
      const id = this.member.nextResult();
      if (id === NULL) return count > 0;
      this.settleFromRecord(id);
    }
    return true;
  }

  settleFromRecord(id: TaskId): void {
    let outcome: Outcome = this.member.memory.get(id + Body.Outcome);
    let value: unknown;
    try {
      value = this.payloads.readResult(id);
    } catch (error) {
      outcome = Outcome.Threw;
      value = error;
    }
    if (outcome === Outcome.Crashed) value = this.crashError(id, value as Error);
    this.settle(id, outcome === Outcome.Returned, value);
  }

  settle(id: TaskId, succeeded: boolean, value: unknown): void {
    const ticket = this.member.table.ticket(id);
    const resolve = this.resolvers[ticket];
    this.member.pool.release(id);
    this.counters.add(succeeded ? Counter.Completed : Counter.Failed, 1);
    // A dead predecessor's task has nobody waiting for it.
    if (resolve === undefined) return;
    this.resolvers[ticket] = undefined;
    this.tasks[ticket] = undefined;
    if (this.loanKeys.size > 0) this.repayLoans(ticket);
    resolve(succeeded ? value : Promise.reject(value));
  }

  /** Takes over the tasks that a dead worker with this one's number had spawned, so that their records come back. */
  adoptOrphans(): void {
    // It may have died with a record filled but not yet queued.
    this.member.pool.adopt((id) => this.payloads.discard(id));
    this.grow();
  }

  /** Rejects every outstanding task, for good. Returns their labels. */
  abandon(errorFor: (label: string) => unknown): string[] {
    const labels: string[] = [];
    const errors = new Map<string, unknown>();
    this.resolvers.forEach((resolve, ticket) => {
      if (resolve === undefined) return;
      const { label } = (this.tasks[ticket] as TaskHandle).definition;
      if (!errors.has(label)) errors.set(label, errorFor(label));
      labels.push(label);
      resolve(Promise.reject(errors.get(label)));
    });
    this.resolvers.fill(undefined);
    return labels;
  }

  protected receiverOfParcel(_definition: Definition): number {
    return ANY_WORKER;
  }

  protected definitionOf(id: TaskId): Definition | undefined {
    return this.tasks[this.member.table.ticket(id)]?.definition;
  }

  /** Fills a record, or throws having changed nothing. */
  private prepare(task: unknown, args: unknown[]): TaskId {
    if (!(task instanceof TaskHandle)) throw notATask(task);
    const job = this.catalog.addressOf(task.definition);
    const id = this.member.pool.allocate();
    if (id === NULL) throw queueFull(task);
    this.member.memory.set(id + Body.Job, job);
    if (task.isBound || !this.payloads.writeIntegers(id, args)) this.writeArguments(id, task, args);
    return id;
  }

  private writeArguments(id: TaskId, task: TaskHandle, args: unknown[]): void {
    const encoder = Encoder.acquire();
    try {
      encoder.list(task.isBound ? [...task.leading, ...args] : args);
      const { message } = encoder;
      const keys = task.isBound || message.hasCargo ? this.lend(id, task, message) : NO_KEYS;
      const to = needsParcel(message) ? this.receiverOfParcel(task.definition) : ANY_WORKER;
      this.payloads.write(id, message, to, keys);
      this.member.table.setHome(id, to);
    } catch (error) {
      this.repayLoans(this.member.table.ticket(id));
      this.payloads.discard(id);
      this.member.pool.release(id);
      throw cloneError(error, 'args', task.definition.label);
    } finally {
      encoder.release();
    }
  }

  private grow(): void {
    while (this.resolvers.length < this.member.pool.size) {
      this.resolvers.push(undefined);
      this.tasks.push(undefined);
    }
  }

  private lend(id: TaskId, task: TaskHandle, message: Message): readonly number[] {
    if (task.bindings.length + message.shared.length === 0) return NO_KEYS;
    const { loans } = this.payloads;
    const keys: number[] = [];
    this.loanKeys.set(this.member.table.ticket(id), keys);
    for (const binding of task.bindings) keys.push(binding.lend(loans));
    for (const buffer of message.shared) keys.push(loans.lend(buffer));
    return keys;
  }

  private repayLoans(ticket: number): void {
    for (const key of this.loanKeys.get(ticket) ?? NO_KEYS) this.payloads.loans.repay(key);
    this.loanKeys.delete(ticket);
  }

  private crashError(id: TaskId, cause: Error): Error {
    const label = this.definitionOf(id)?.label;
    return new WorkerCrashedError(`The worker running task ${label} died: ${cause?.message ?? cause}`, { cause });
  }
}

function queueFull(task: TaskHandle): Error {
  return new QueueFullError(`Task ${task.definition.label} was refused: a runtime holds ${MAX_TASKS} tasks at most`);
}
