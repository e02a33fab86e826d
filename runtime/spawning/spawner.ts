import type { Member } from '../../scheduler/member.js';
import { type Address, NULL } from '../../scheduler/memory.js';
import { Phase, type TaskId } from '../../scheduler/task-table.js';
import { type Arena, PerThread } from '../arena.js';
import { ambientSource } from '../cancel/ambient.js';
import { Reasons } from '../cancel/reasons.js';
import { Tokens } from '../cancel/tokens.js';
import { WorkerCrashedError } from '../errors.js';
import { Counter, Counters } from '../metrics.js';
import { Sampler } from '../observe/sampler.js';
import { Catalog } from '../tasks/catalog.js';
import type { Definition } from '../tasks/definition.js';
import { notATask, TaskHandle } from '../tasks/task-handle.js';
import { captureLocals } from '../tasks/task-local.js';
import { Body, ContextFlag, Outcome } from '../transport/body.js';
import { ANY_WORKER, type Courier } from '../transport/courier.js';
import { dropResult } from '../transport/outcome.js';
import { Payloads } from '../transport/payloads.js';
import type { Errand } from './errand.js';
import { Cancelled, Packer } from './packer.js';
import { Room } from './room.js';

/** Takes a task's result, or a rejected promise. A promise's own `resolve` is one. */
export type Observer = (outcome: unknown) => void;

/** Few enough that the spawns which these results prompt reach the workers before they run dry. A guess. */
const RESULTS_PER_BATCH = 64;

function ignore(): void {}

/**
 * One thread's outstanding tasks, from `spawn` until their promises settle.
 *
 * `spawn` and `collect` are arrow functions for speed. V8 compiles a closure that has been made only once for its own
 * `this`, so that the chains of fields which lead to shared memory fold into constants.
 */
export class Spawner {
  readonly arena: Arena;
  readonly courier: Courier;
  readonly catalog: Catalog;
  readonly payloads: Payloads;
  readonly counters: Counters;
  readonly sampler: Sampler;
  readonly tokens: Tokens;
  /** Tasks that are waiting for their strand. */
  heldBack = 0;
  /** Pending tasks that do not count towards `maxPending`. */
  unlimited = 0;
  /** Set by the thread's pump, which must hear of changes that happen outside it. */
  wake: () => void = ignore;
  readonly member: Member;
  private readonly packer: Packer;
  private readonly room: Room;
  private readonly unarmed: Address;
  private readonly arming: number;
  /** These three are indexed by ticket. `resolve` can reject as well, which saves keeping a second closure. */
  private readonly resolvers: (Observer | undefined)[] = [];
  private readonly tasks: (TaskHandle | undefined)[] = [];
  private readonly errands: (Errand | undefined)[] = [];

  constructor(arena: Arena, member: Member, courier: Courier) {
    this.arena = arena;
    this.member = member;
    this.courier = courier;
    this.catalog = new Catalog(arena);
    this.payloads = new Payloads(arena, member.thread, courier);
    this.counters = new Counters(arena, member.thread);
    this.sampler = new Sampler(arena);
    // A scope can free the last cell while the thread is parked, and only the pump reports that the thread is idle.
    this.tokens = new Tokens(member, new Reasons(arena, this.payloads.heap), () => this.wake());
    this.packer = new Packer(this);
    this.room = new Room(member);
    member.pool.mayGrow = this.room.mayGrow;
    this.unarmed = arena.of(member.thread, PerThread.Unarmed);
    this.arming = arena.of(member.thread, PerThread.Arming) / 2;
  }

  /** Tasks that have not stopped, including cancelled ones. */
  get pending(): number {
    return this.member.pool.inUse - this.tokens.owned;
  }

  /** Whether this thread has nothing more to hear from the others. */
  get isIdle(): boolean {
    return this.member.pool.inUse === 0;
  }

  readonly spawn = (task: unknown, args: unknown[]): Promise<unknown> => {
    if (!(task instanceof TaskHandle)) return Promise.reject(notATask(task));
    const { member } = this;
    const id = member.pool.allocate();
    if (id === NULL) return Promise.reject(this.room.refusal(task.definition));
    let errand: Errand | undefined;
    try {
      member.memory.set(id + Body.Job, this.catalog.addressOf(task.definition));
      member.memory.set(id + Body.Context, 0);
      const ambient = ambientSource();
      const locals = captureLocals();
      const isPlain = task.isPlain && ambient === undefined && locals === undefined;
      if (!isPlain || !this.payloads.writeIntegers(id, args))
        errand = this.packer.pack(id, task, args, ambient, locals);
    } catch (error) {
      return this.refuse(id, error);
    }

    const ticket = this.enrol(id, task);
    const promise = new Promise((resolve) => {
      this.resolvers[ticket] = resolve;
    });
    if (errand === undefined) {
      member.submit(id);
    } else {
      this.errands[ticket] = errand;
      errand.dispatch(promise);
    }
    return promise;
  };

  /**
   * Fills a record that waits to be released, with no promise and outside any cancellation. Returns `NULL` unless the
   * task is plain and its arguments are small integers. Call `noteArmed` once something is sure to release it.
   */
  hold(task: TaskHandle, args: unknown[], observer: Observer): TaskId {
    if (!task.isPlain || captureLocals() !== undefined) return NULL;
    const { memory, pool } = this.member;
    const job = this.catalog.addressOf(task.definition);
    const id = pool.allocate();
    if (id === NULL) return NULL;
    if (!this.payloads.writeIntegers(id, args)) {
      pool.release(id);
      return NULL;
    }
    memory.set(id + Body.Job, job);
    memory.set(id + Body.Context, ContextFlag.Shielded);
    this.resolvers[this.enrol(id, task)] = observer;
    this.keepWaiting(id);
    return id;
  }

  /** Should this thread die before `noteArmed`, the host releases the task, or arms the socket given to `noteArming`. */
  keepWaiting(id: TaskId): void {
    this.noteArming(0);
    this.member.memory.set(this.unarmed, id);
    this.member.table.keepBack(id, Phase.Waiting);
  }

  noteArming(handle: number): void {
    this.arena.floats[this.arming] = handle;
  }

  noteArmed(): void {
    this.member.memory.set(this.unarmed, NULL);
  }

  /** Settles some of the tasks that have finished on other threads. Returns whether there were any. */
  readonly collect = (): boolean => {
    for (let count = 0; count < RESULTS_PER_BATCH; count++) {
      const id = this.member.nextResult();
      if (id === NULL) return count > 0;
      // Only a record of this thread's own is sure to have kept its phase.
      const { table, thread } = this.member;
      if (table.spawner(id) === thread && table.ownPhase(id) === Phase.Finished) this.settleFromRecord(id);
      else this.tokens.onNotice(id);
    }
    return true;
  };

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
    const errand = this.errands[ticket];
    // The cancellation may have come first, with its notice still on the way.
    if (errand?.token?.cancelled) this.rejectEarly(errand, errand.token.reason);
    const resolve = this.resolvers[ticket];
    this.resolvers[ticket] = undefined;
    this.tasks[ticket] = undefined;
    this.member.pool.release(id);
    // Nobody waits for a task that was cancelled, or whose spawner died.
    if (resolve !== undefined) {
      this.counters.add(succeeded ? Counter.Completed : Counter.Failed, 1);
      if (!succeeded) errand?.reportFailure();
      resolve(succeeded ? value : Promise.reject(value));
    } else if (succeeded) {
      dropResult(value);
    }
    if (errand === undefined) return;
    this.errands[ticket] = undefined;
    errand.end();
  }

  rejectEarly(errand: Errand, reason: unknown): void {
    const ticket = this.member.table.ticket(errand.id);
    const resolve = this.resolvers[ticket];
    if (resolve === undefined) return;
    this.resolvers[ticket] = undefined;
    this.counters.add(Counter.Cancelled, 1);
    // Whoever cancels knows, and siblings that nobody will now await are no error.
    errand.promise?.catch(ignore);
    errand.reportFailure();
    resolve(Promise.reject(reason));
  }

  /** Frees a task that no worker will see, and whose spawner has been told why. */
  withdraw(id: TaskId): void {
    this.payloads.discard(id);
    this.settle(id, true, undefined);
    this.wake();
  }

  /** Keeps an errand for a task that this thread did not spawn, but has inherited. */
  inherit(errand: Errand, observer: Observer | undefined): void {
    const ticket = this.member.table.ticket(errand.id);
    this.grow();
    this.errands[ticket] = errand;
    this.resolvers[ticket] = observer;
  }

  /** Rejects every outstanding task, for good. Returns their labels. */
  abandon(errorFor: (label: string) => unknown): string[] {
    const labels: string[] = [];
    const errors = new Map<string, unknown>();
    this.tasks.forEach((task, ticket) => {
      if (task === undefined) return;
      const { label } = task.definition;
      if (!errors.has(label)) errors.set(label, errorFor(label));
      labels.push(label);
      this.errands[ticket]?.reportFailure();
      this.resolvers[ticket]?.(Promise.reject(errors.get(label)));
      this.resolvers[ticket] = undefined;
    });
    this.tokens.abandon();
    for (const errand of this.errands) errand?.end();
    this.errands.fill(undefined);
    return labels;
  }

  receiverOfParcel(_definition: Definition): number {
    return ANY_WORKER;
  }

  protected definitionOf(id: TaskId): Definition | undefined {
    return this.tasks[this.member.table.ticket(id)]?.definition;
  }

  /** Returns the task's ticket. */
  private enrol(id: TaskId, task: TaskHandle): number {
    const ticket = this.member.table.ticket(id);
    if (ticket >= this.resolvers.length) this.grow();
    this.tasks[ticket] = task;
    this.sampler.consider(id);
    this.counters.add(Counter.Spawned, 1);
    return ticket;
  }

  private refuse(id: TaskId, error: unknown): Promise<unknown> {
    this.payloads.discard(id);
    this.member.pool.release(id);
    if (!(error instanceof Cancelled)) return Promise.reject(error);
    this.counters.add(Counter.Spawned, 1);
    this.counters.add(Counter.Cancelled, 1);
    const promise = Promise.reject(error.reason);
    promise.catch(ignore);
    return promise;
  }

  private grow(): void {
    while (this.resolvers.length < this.member.pool.size) {
      this.resolvers.push(undefined);
      this.tasks.push(undefined);
      this.errands.push(undefined);
    }
  }

  private crashError(id: TaskId, cause: Error): Error {
    const definition = this.definitionOf(id);
    const task = definition === undefined ? 'a task' : `task ${definition.label}`;
    return new WorkerCrashedError(`The worker running ${task} died: ${cause?.message ?? cause}`, { cause });
  }
}
