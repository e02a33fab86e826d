/**
 * A computer with a core for each thread, in simulated microseconds.
 *
 * A thread is a generator, and the one whose clock is earliest runs up to its next `yield`. So one call to the scheduler
 * takes effect all at once, and pays for its accesses one by one. Races within a call are the explorer's business.
 */

import { type Address, Memory } from '../../scheduler/memory.js';
import { Agenda } from './agenda.js';
import { Caches } from './caches.js';
import type { Costs } from './costs.js';

export type Activity<Result = void> = Generator<void, Result, void>;

/** A thread that gets this from `waitAsync` is not resumed from its next `yield` until it has been notified. */
const WAIT = Promise.resolve();

export class Machine {
  readonly caches: Caches;
  readonly sleepers = new Map<Address, Core>();
  readonly agenda = new Agenda<Core>();
  readonly buffer: SharedArrayBuffer;

  constructor(
    words: number,
    readonly costs: Costs,
  ) {
    this.buffer = new SharedArrayBuffer(words * Int32Array.BYTES_PER_ELEMENT);
    this.caches = new Caches(costs.transfer);
  }

  /** Runs until every thread sleeps, has ended or has reached `time`. */
  run(time: number = Infinity): void {
    for (let core = this.agenda.takeBefore(time); core !== undefined; core = this.agenda.takeBefore(time)) {
      this.caches.horizon = core.clock;
      core.resume();
    }
  }
}

/** One thread's clock, and its view of memory, in which every access takes time. */
export class Core extends Memory {
  clock = 0;
  private activity: Activity | undefined = undefined;
  private isAsleep = false;
  private readonly costs: Costs;

  constructor(
    private readonly machine: Machine,
    private readonly thread: number,
  ) {
    super(machine.buffer);
    this.costs = machine.costs;
  }

  start(activity: Activity): void {
    this.activity = activity;
    this.machine.agenda.add(this);
  }

  resume(): void {
    if (!this.activity?.next().done && !this.isAsleep) this.machine.agenda.add(this);
  }

  spend(microseconds: number): void {
    this.clock += microseconds;
  }

  waitUntil(time: number): void {
    this.clock = Math.max(this.clock, time);
  }

  override get(address: Address): number {
    this.read(address, this.costs.plain);
    return super.get(address);
  }

  override set(address: Address, value: number): void {
    this.write(address, this.costs.plain);
    super.set(address, value);
  }

  override load(address: Address): number {
    this.read(address, this.costs.atomic);
    return super.get(address);
  }

  override store(address: Address, value: number): void {
    this.write(address, this.costs.atomic);
    super.set(address, value);
  }

  override exchange(address: Address, value: number): number {
    this.write(address, this.costs.atomic);
    return super.exchange(address, value);
  }

  override add(address: Address, amount: number): number {
    this.write(address, this.costs.atomic);
    return super.add(address, amount);
  }

  override or(address: Address, bits: number): void {
    this.write(address, this.costs.atomic);
    super.or(address, bits);
  }

  /** One that fails takes the line too. */
  override compareAndSet(address: Address, expected: number, value: number): boolean {
    this.write(address, this.costs.atomic);
    return super.compareAndSet(address, expected, value);
  }

  override notify(address: Address): void {
    const { agenda, sleepers } = this.machine;
    const sleeper = sleepers.get(address);
    this.spend(sleeper === undefined ? this.costs.atomic : this.costs.notify);
    if (sleeper === undefined) return;
    sleepers.delete(address);
    sleeper.isAsleep = false;
    sleeper.waitUntil(this.clock);
    sleeper.spend(this.costs.wake);
    agenda.add(sleeper);
    // This takes as long as many whole operations, and what they change decides whom the caller wakes next.
    this.machine.run(this.clock);
  }

  override waitAsync(address: Address, expected: number): Promise<unknown> | undefined {
    if (this.load(address) !== expected) return undefined;
    this.spend(this.costs.park);
    this.isAsleep = true;
    this.machine.sleepers.set(address, this);
    return WAIT;
  }

  private read(address: Address, cost: number): void {
    this.clock = this.machine.caches.read(this.thread, address, this.clock) + cost;
  }

  private write(address: Address, cost: number): void {
    this.clock = this.machine.caches.write(this.thread, address, this.clock) + cost;
  }
}
