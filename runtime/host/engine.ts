import { Member } from '../../scheduler/member.js';
import { recover } from '../../scheduler/recovery.js';
import { Phase } from '../../scheduler/task-table.js';
import { areWorkersQuiet } from '../activity.js';
import { Arena, Global } from '../arena.js';
import { type Metrics, readMetrics } from '../metrics.js';
import { destroyPoller, drainPoller } from '../net/shared-poller.js';
import { type RuntimeOptions, workerCount } from '../options.js';
import { weigh } from '../transport/ballast.js';
import { Body, Outcome } from '../transport/body.js';
import { BrokerClient } from '../transport/broker-client.js';
import { Courier } from '../transport/courier.js';
import { writeOutcome } from '../transport/outcome.js';
import { Collector, type CollectorEvents } from './collector.js';
import { Crew } from './crew.js';
import { HostSpawner } from './host-spawner.js';
import { Service } from './service.js';

/** Roughly how much of an arena gets touched. A guess. */
const TYPICAL_FOOTPRINT = 8 << 20;

export interface EngineEvents extends CollectorEvents {
  /** The runtime cannot go on. */
  onFailure(cause: unknown): void;
}

/** A running runtime, as seen from the thread that created it. */
export class Engine {
  private readonly arena: Arena;
  private readonly member: Member;
  readonly spawner: HostSpawner;
  private readonly collector: Collector;
  private readonly service: Service;
  private readonly crew: Crew;

  constructor(options: RuntimeOptions, events: EngineEvents) {
    const { onFailure } = events;
    const arena = new Arena(workerCount(options));
    const { host } = arena.layout;
    this.arena = arena;
    this.member = new Member(arena.memory, arena.layout, host);
    if (arena.layout.workers > arena.layout.regulars) this.member.parking.vacate(arena.layout.regulars);
    this.service = new Service(arena, options, onFailure);
    this.crew = new Crew(arena, options, this.service, {
      onDelivery: (delivery) => courier.accept(delivery),
      onDeath: (worker, cause) => this.recoverFrom(worker, cause),
      onFailure,
    });
    const broker = new BrokerClient(arena, host, this.service.connect(host), () => this.service.start());
    const courier: Courier = new Courier(arena, host, broker, this.crew);
    this.spawner = new HostSpawner(arena, this.member, courier);
    this.collector = new Collector(arena, this.member, this.spawner, {
      onPark: events.onPark,
      onSettled: () => {
        this.crew.staff();
        events.onSettled();
      },
    });
    this.spawner.wake = () => this.collector.wake();
  }

  /** Resolves when every worker has started. */
  start(): Promise<void> {
    this.crew.staff();
    this.collector.wake();
    return this.crew.started.promise;
  }

  spawn(task: unknown, args: unknown[]): Promise<unknown> {
    this.collector.wake();
    return this.spawner.spawn(task, args);
  }

  /** Closes the sockets that wait in the shared poller, and has `onPark` called soon. */
  beginClosing(): void {
    this.arena.memory.store(this.arena.global(Global.Closing), 1);
    if (this.poller !== 0) drainPoller(this.poller);
    this.collector.wake();
  }

  metrics(): Metrics {
    return readMetrics(this.arena);
  }

  /** Settles what has finished and rejects the rest. Returns their labels, and those of nested tasks. */
  abandon(errorFor: (label: string) => unknown): string[] {
    while (this.spawner.collect());
    this.collector.stop();
    return [...this.spawner.abandon(errorFor), ...this.nestedLabels()];
  }

  async stopThreads(isPatient: boolean): Promise<void> {
    this.beginClosing();
    await Promise.all([this.crew.stop(isPatient), this.service.stop()]);
    if (this.poller !== 0) destroyPoller(this.poller);
    weigh(this.arena.memory.buffer, TYPICAL_FOOTPRINT);
  }

  private get poller(): number {
    return this.arena.memory.load(this.arena.global(Global.Poller));
  }

  private *nestedLabels(): Generator<string> {
    const { table, memory, layout } = this.member;
    if (areWorkersQuiet(this.arena)) return;
    for (const task of table.all()) {
      const job = memory.load(task + Body.Job);
      // The workers are still running, so the word may hold an outcome by now.
      const isUnfinished = ![Phase.Free, Phase.Notice].includes(table.phase(task)) && job >= layout.permanent.start;
      if (isUnfinished && table.spawner(task) !== layout.host) yield this.spawner.catalog.definitionAt(job).label;
    }
  }

  private recoverFrom(worker: number, cause: unknown): void {
    const { payloads } = this.spawner;
    this.spawner.forgetLastRunner();
    let isReported = false;
    recover(this.member, worker, (task) => {
      payloads.discard(task);
      writeOutcome(this.member, payloads, task, Outcome.Crashed, cause, { label: '' });
      isReported ||= this.member.table.spawner(task) !== worker;
    });
    if (!isReported) console.error(`Pilfer's worker ${worker} died and is being replaced:`, cause);
  }
}
