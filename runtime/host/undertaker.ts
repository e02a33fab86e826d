import { performance } from 'node:perf_hooks';
import { setTimeout } from 'node:timers';
import { NULL } from '../../scheduler/memory.js';
import { recover } from '../../scheduler/recovery.js';
import { Phase, type TaskId } from '../../scheduler/task-table.js';
import { readWhileQuiet } from '../activity.js';
import { Global, PerThread } from '../arena.js';
import { armOnce } from '../net/shared-poller.js';
import { closeUnadopted } from '../net/trailer.js';
import { estateOf, roll } from '../roll.js';
import type { Spawner } from '../spawning/spawner.js';
import { isWill } from '../spawning/will.js';
import { Body, ContextFlag, Outcome } from '../transport/body.js';
import { strandedPages } from '../transport/heap.js';
import { writeOutcome } from '../transport/outcome.js';

/** Nothing tells the host when another thread's task has stopped. A guess. */
const STRAND_POLL_MS = 2;
const SWEEP_GAP_MS = 1000;
const STRANDED_ORPHAN = ContextFlag.Orphaned | ContextFlag.Stranded;

/** Puts a dead worker's affairs in order, after its exit and before its replacement starts. */
export class Undertaker {
  private isStopped = false;
  private sweepAt = Infinity;

  constructor(private readonly spawner: Spawner) {}

  /** `name` is the worker's on the roll. Returns whether a spawner that is still alive will hear of the death. */
  bury(worker: number, name: number, cause: unknown): boolean {
    const { arena, member, payloads, catalog } = this.spawner;
    const { memory, table } = member;
    const orphans = this.markOrphans(worker);
    const wills = [...this.willsAmong(orphans), ...this.rewindWills(worker)];
    // Claimed in its name, these are queued along with the others that it never started.
    for (const task of [...this.takeTokens(worker), ...wills]) table.claimWaiting(task, worker);
    let isHeard = false;
    recover(member, worker, (task) => {
      const definition = catalog.definitionOf(task);
      if (definition !== undefined) closeUnadopted(definition, payloads.integersOf(task));
      payloads.discard(task);
      writeOutcome(member, payloads, task, Outcome.Crashed, cause, { label: '' });
      isHeard ||= table.spawner(task) !== worker;
    });
    memory.add(arena.global(Global.Deaths), 1);
    roll().toll();
    this.releaseStrands(name, orphans);
    this.sweepAt = 0;
    return isHeard;
  }

  /** A chunk that lost a block with the worker may be another's to fill for long after, so sweeps never end. */
  get isSweepDue(): boolean {
    return this.sweepAt < Infinity && performance.now() >= this.sweepAt;
  }

  /** Takes back the pages of the heap that dead workers stranded. Call when the host has no tasks and no worker is starting. */
  sweep(): void {
    const { arena } = this.spawner;
    this.sweepAt = performance.now() + SWEEP_GAP_MS;
    for (const entry of readWhileQuiet(arena, () => strandedPages(arena)) ?? []) arena.memory.store(entry, 0);
  }

  /** Call once every worker has gone. */
  stop(): void {
    this.isStopped = true;
  }

  /** Which task spawned which is not recorded, so the death of any task on a worker cancels all that it has spawned. */
  private markOrphans(worker: number): TaskId[] {
    const { memory, table } = this.spawner.member;
    const orphans: TaskId[] = [];
    let flags = ContextFlag.Orphaned | ContextFlag.Shielded;
    for (const task of table.all()) {
      const state = table.inspect(task);
      if (state.phase === Phase.Running && state.worker === worker) flags = ContextFlag.Orphaned;
      if (table.spawner(task) === worker && state.phase !== Phase.Free && state.phase !== Phase.Notice) {
        orphans.push(task);
      }
    }
    for (const task of orphans) {
      // The fate of one that it had inherited is settled already.
      if ((memory.load(task + Body.Context) & ContextFlag.Orphaned) === 0) memory.or(task + Body.Context, flags);
    }
    return orphans;
  }

  /** Returns the task that the worker was making wait, unless its socket is now armed. */
  private finishArming(worker: number): TaskId {
    const { arena } = this.spawner;
    const task = arena.memory.exchange(arena.of(worker, PerThread.Unarmed), NULL);
    const handle = arena.floats[arena.of(worker, PerThread.Arming) / 2];
    const poller = arena.memory.load(arena.global(Global.Poller));
    return task !== NULL && handle !== 0 && armOnce(poller, handle, task) >= 0 ? NULL : task;
  }

  /** The waiting tasks that the poller will never report, or never again. */
  private takeTokens(worker: number): TaskId[] {
    const reports = this.spawner.arena.reportsOf(worker);
    const tokens = [this.finishArming(worker), ...reports.filter((_, index) => index % 2 === 0)];
    reports.fill(0);
    return tokens.filter((token) => token > 0);
  }

  private willsAmong(orphans: readonly TaskId[]): TaskId[] {
    const { member, catalog } = this.spawner;
    return orphans.filter((task) => member.table.phase(task) === Phase.Waiting && isWill(catalog.definitionOf(task)));
  }

  /** Has the wills that the worker was running wait again. One whose arguments are gone had got as far as its outcome. */
  private rewindWills(worker: number): TaskId[] {
    const { member, catalog, payloads } = this.spawner;
    const wills: TaskId[] = [];
    for (const task of member.table.all()) {
      const state = member.table.inspect(task);
      if (state.phase !== Phase.Running || state.worker !== worker || !isWill(catalog.definitionOf(task))) continue;
      if (payloads.integersOf(task) === undefined) continue;
      member.table.keepBack(task, Phase.Waiting);
      wills.push(task);
    }
    return wills;
  }

  /** A strand is held by the spawner, and must not move on while the task that it was held for is running. */
  private releaseStrands(name: number, orphans: readonly TaskId[]): void {
    const { memory, table } = this.spawner.member;
    const running = orphans.filter(
      (task) =>
        ![Phase.Finished, Phase.Free, Phase.Notice].includes(table.phase(task)) &&
        (memory.load(task + Body.Context) & STRANDED_ORPHAN) === STRANDED_ORPHAN,
    );
    if (running.length === 0 || this.isStopped) roll().strike(estateOf(name));
    else setTimeout(() => this.releaseStrands(name, running), STRAND_POLL_MS);
  }
}
