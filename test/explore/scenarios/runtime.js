/**
 * A runtime in miniature. The scheduler, recovery, the host's `Collector`, and each worker's `Executor` with its pump,
 * runner, pacer, network and placement are the shipped ones. Only what packs and settles a spawn, and what hires threads, is here.
 */

import assert from 'node:assert/strict';
import { Arena, Global } from '../../../dist/runtime/arena.js';
import { Collector } from '../../../dist/runtime/host/collector.js';
import { Body, Outcome } from '../../../dist/runtime/transport/body.js';
import { Executor } from '../../../dist/runtime/worker/executor.js';
import { LaneBlock, TaskRecord, ThreadBlock } from '../../../dist/scheduler/layout.js';
import { Member } from '../../../dist/scheduler/member.js';
import { NULL } from '../../../dist/scheduler/memory.js';
import { Status } from '../../../dist/scheduler/parking.js';
import { recover } from '../../../dist/scheduler/recovery.js';
import { Scheduler } from '../../../dist/scheduler/scheduler.js';
import { Phase } from '../../../dist/scheduler/task-table.js';
import { current } from '../engine/thread.js';
import { Ledger } from './ledger.js';

/** The kinds of task, each of which has its own reputation. A record names one by its position, plus one. */
const KINDS = ['plain', 'long', 'served', 'unloaded'];

/** Stands in for `Spawner`. A record's arguments are the number of its entry in the ledger. */
class Spawner {
  heldBack = 0;
  counters = { add() {}, set() {}, get: () => 0, setBusy() {}, busyMs: 0 };
  sampler = { review() {} };
  catalog = {
    definitionAt: (job) => {
      const kind = KINDS[job - 1];
      const locator = { exportName: kind, adapter: kind === 'served' ? kind : undefined };
      return { locator, fn: kind === 'unloaded' ? undefined : this.run };
    },
  };
  payloads = {
    readArguments: (task) => [this.entryOf(task)],
    writeOutcome: (task, outcome, value) => {
      if (outcome === Outcome.Threw) current.fail(value);
      this.member.memory.set(task + Body.Outcome, outcome);
    },
  };
  resolvers = new Map();

  constructor(rig, member) {
    this.rig = rig;
    this.member = member;
  }

  get pending() {
    return this.member.pool.inUse;
  }

  get isIdle() {
    return this.pending === 0;
  }

  run = (entry) => {
    current.note(() => entry.starts.push({ thread: current, worker: this.member.thread }));
    return entry.body(new Context(this.rig, this.pump, `${entry.name}/`));
  };

  spawn({ name, body, home, priority, onHeld, kind = 'plain' }) {
    const { member, rig } = this;
    const task = member.pool.allocate();
    const number = current.note(() => rig.ledger.open(name, body, current, home));
    member.memory.set(task + Body.Job, KINDS.indexOf(kind) + 1);
    member.memory.set(task + Body.Inline, number);
    if (onHeld !== undefined) this.hold(task, home, onHeld);
    else if (home !== undefined) member.pin(task, home);
    else if (priority !== undefined) member.submitWithPriority(task, priority);
    else member.submit(task);
    current.note(() => Object.assign(rig.ledger.entries[number], { isPublished: true }));
    return new Promise((resolve) => this.resolvers.set(task, resolve));
  }

  hold(task, home, onHeld) {
    if (home !== undefined) this.member.table.setHome(task, home);
    this.member.table.keepBack(task, Phase.Waiting);
    onHeld(task);
  }

  collect() {
    let found = false;
    for (let task = this.member.nextResult(); task !== NULL; task = this.member.nextResult()) {
      const { table, thread } = this.member;
      if (table.spawner(task) === thread && table.ownPhase(task) === Phase.Finished) this.settleFromRecord(task);
      found = true;
    }
    return found;
  }

  settleFromRecord(task) {
    this.settle(task, this.member.memory.get(task + Body.Outcome) === Outcome.Returned);
  }

  settle(task, succeeded, error) {
    if (!succeeded && error !== undefined) current.fail(error);
    const entry = this.entryOf(task);
    this.member.pool.release(task);
    current.note(() => {
      assert.equal(succeeded, !entry.hasCrashed, `Task ${entry.name} had the wrong outcome`);
      entry.settled++;
    });
    this.resolvers.get(task)?.(succeeded);
    this.resolvers.delete(task);
  }

  entryOf(task) {
    return this.rig.ledger.entries[this.member.memory.get(task + Body.Inline)];
  }
}

/** What a scenario's main program and its tasks can do. */
class Context {
  constructor(rig, pump, prefix) {
    Object.assign(this, { rig, pump, prefix });
  }

  /** Resolves to false if the task crashed. */
  spawn(name, body = () => {}, options = {}) {
    return this.pump.spawn({ name: this.prefix + name, body, ...options });
  }

  /** Computes until the tasks have started, so they must do so on other workers. */
  computeUntilStarted(...names) {
    current.blockUntil(() => names.every((name) => this.rig.ledger.isAccountedFor(name)));
  }

  computeFor(ms) {
    current.clock += ms;
  }

  /** Resolves from the event loop, as I/O would, once the tasks have started. */
  whenStarted(...names) {
    const haveStarted = () => names.every((name) => this.rig.ledger.isAccountedFor(name));
    return new Promise((resolve) => current.when(haveStarted, resolve));
  }

  release(task) {
    this.pump.scheduler.release(task);
  }

  /** Has the shared poller report a held task. */
  becomeReadable(task) {
    current.note(() => this.rig.readable.push(task));
  }
}

class Rig {
  ledger = new Ledger();
  readable = [];
  isQuiet = false;

  constructor(world, { workers, isMortal = true, hasPoller = false, policy = {} }) {
    Object.assign(this, { world, isMortal, policy });
    this.arena = new Arena(workers);
    const { memory, layout } = this.arena;
    const { origin } = world.conditions;
    for (let worker = 0; worker < layout.workers; worker++) {
      memory.words[layout.thread(worker) + ThreadBlock.Top] = origin;
      memory.words[layout.thread(worker) + ThreadBlock.Bottom] = origin;
    }
    for (let lane = layout.globalQueue(); lane < layout.records.start; lane += LaneBlock.Words) {
      memory.words[lane + LaneBlock.Head] = memory.words[lane + LaneBlock.Tail] = origin;
    }
    memory.words[this.arena.global(Global.Poller)] = Number(hasPoller);
    if (!hasPoller) memory.words[layout.thread(workers) + ThreadBlock.Status] = Status.Vacant;
    world.attachPoller = (_id, _reports, onReady, onEvents) => this.attachPoller(onReady, onEvents);
  }

  hire(worker, isReplacement) {
    const work = () => {
      const { arena } = this;
      const scheduler = new Scheduler(arena.memory, arena.layout, worker);
      scheduler.follow(() => this.policy);
      const spawner = new Spawner(this, scheduler);
      if (isReplacement) scheduler.pool.adopt();
      const modules = { findNow() {}, find: () => new Promise((resolve) => setTimeout(() => resolve(spawner.run), 1)) };
      spawner.pump = new Executor(arena, scheduler, spawner, modules, { cpus: this.world.conditions.cpus });
      spawner.pump.wake();
    };
    return this.world.start(`worker ${worker}${isReplacement ? "'s heir" : ''}`, work, { isMortal: this.isMortal });
  }

  host(crew, main) {
    const { arena } = this;
    const spawner = new Spawner(this, new Member(arena.memory, arena.layout, arena.layout.host));
    const onPark = (isQuiet) => current.note(() => this.noteQuiet(isQuiet));
    const collector = new Collector(arena, spawner.member, spawner, { onSettled() {}, onPark });
    for (const [worker, thread] of crew.entries()) this.supervise(spawner, worker, thread);
    const spawn = (task) => {
      collector.wake();
      return spawner.spawn(task);
    };
    Promise.resolve(main(new Context(this, { spawn }, ''))).catch((error) => current.fail(error));
  }

  supervise(spawner, worker, thread) {
    const onExit = () => {
      recover(spawner.member, worker, (task) => {
        const entry = spawner.entryOf(task);
        current.note(() => Object.assign(entry, { hasCrashed: true }));
        spawner.payloads.writeOutcome(task, Outcome.Crashed);
      });
      const heir = current.note(() => this.hire(worker, true));
      this.supervise(spawner, worker, heir);
    };
    current.when(() => thread.isDead, onExit);
  }

  attachPoller(onReady, onEvents) {
    let watching;
    const watch = (isOn) => {
      current.cancel(watching);
      const onReadable = () => {
        watch(true);
        onEvents();
      };
      if (isOn) watching = current.when(() => this.readable.length > 0, onReadable);
    };
    return { watch, forgetReport() {}, poll: () => current.note(() => this.readable.splice(0)).forEach(onReady) };
  }

  noteQuiet(isQuiet) {
    this.isQuiet = isQuiet;
    if (isQuiet) assert.ok(this.areRecordsFree, 'The host took the runtime to be quiet while a task was left');
  }

  get areRecordsFree() {
    const { memory, layout } = this.arena;
    const records = memory.words.subarray(layout.records.start, layout.records.start + layout.records.words);
    return records.every((word, index) => index % TaskRecord.Words !== TaskRecord.State || word === Phase.Free);
  }

  get areRecordsOwned() {
    const { memory, layout } = this.arena;
    const { start, used } = layout.records;
    const records = memory.words.subarray(start, start + memory.words[used]);
    return records.every((word, index) => index % TaskRecord.Words !== TaskRecord.Owner || word !== 0);
  }

  check() {
    this.ledger.check();
    assert.ok(this.areRecordsFree, 'A record never came back');
    assert.ok(this.areRecordsOwned, 'A record belongs to no thread');
    assert.ok(this.isQuiet, 'The host never learned that the runtime was quiet');
  }
}

/** A scenario in which the host runs `main`. Unless the schedule says otherwise, the workers have parked by then. */
export function onRuntime(options, main) {
  return (world) => {
    const rig = new Rig(world, options);
    // With a poller comes the spare.
    const crew = Array.from({ length: options.workers + Number(options.hasPoller === true) }, (_, worker) =>
      rig.hire(worker, false),
    );
    world.start('host', () => rig.host(crew, main));
    return () => rig.check();
  };
}
