import { Member } from '../../scheduler/member.js';
import { Phase } from '../../scheduler/task-table.js';
import { areWorkersQuiet } from '../activity.js';
import { Arena, Global } from '../arena.js';
import { checkRoomForThreads } from '../memory-cap.js';
import { type Metrics, readMetrics } from '../metrics.js';
import { destroyPoller, drainPoller } from '../net/shared-poller.js';
import { Monitor } from '../observe/monitor.js';
import { type RuntimeOptions, workerCount } from '../options.js';
import type { Runtime } from '../runtime.js';
import { weigh } from '../transport/ballast.js';
import { BrokerClient } from '../transport/broker-client.js';
import { Courier } from '../transport/courier.js';
import { Collector, type CollectorEvents } from './collector.js';
import { Crew } from './crew.js';
import { HostSpawner } from './host-spawner.js';
import { LastWords } from './last-words.js';
import { Service } from './service.js';
import { Undertaker } from './undertaker.js';

/** The service thread and the depot, which start when they are first needed. */
const HELPER_THREADS = 2;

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
  private readonly undertaker: Undertaker;
  private readonly lastWords: LastWords;
  private readonly monitor: Monitor;

  constructor(runtime: Runtime, options: RuntimeOptions, events: EngineEvents) {
    const { onFailure } = events;
    const arena = new Arena(workerCount(options));
    checkRoomForThreads(arena.layout.workers + HELPER_THREADS, options.resourceLimits);
    const { host } = arena.layout;
    this.arena = arena;
    this.member = new Member(arena.memory, arena.layout, host);
    if (arena.layout.workers > arena.layout.regulars) this.member.parking.vacate(arena.layout.regulars);
    this.monitor = new Monitor(arena, this.member, runtime, options);
    this.service = new Service(arena, options, onFailure);
    this.crew = new Crew(arena, options, this.service, {
      onDelivery: (delivery) => courier.accept(delivery),
      onDeath: (...death) => this.recoverFrom(...death),
      onFailure,
    });
    const broker = new BrokerClient(arena, host, this.service.connect(host), () => this.service.start());
    const courier: Courier = new Courier(arena, host, broker, this.crew);
    this.spawner = new HostSpawner(arena, this.member, courier);
    this.collector = new Collector(arena, this.member, this.spawner, {
      onPark: (isQuiet) => {
        if (isQuiet && this.undertaker.isSweepDue && this.crew.isComplete) this.undertaker.sweep();
        this.monitor.watchdog.onPark(isQuiet);
        events.onPark(isQuiet);
      },
      onSettled: () => {
        this.crew.staff();
        events.onSettled();
      },
    });
    this.undertaker = new Undertaker(this.spawner);
    this.lastWords = new LastWords(arena.memory, () => (this.isQuiet ? this.crew.askForTurns() : []));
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
    this.monitor.watchdog.onSpawn();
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
    this.monitor.stop();
    this.beginClosing();
    this.lastWords.forgo();
    const lastWords = isPatient ? this.lastWords.hear() : undefined;
    await Promise.all([this.crew.stop(lastWords), this.service.stop()]);
    this.undertaker.stop();
    if (this.poller !== 0) destroyPoller(this.poller);
    weigh(this.arena.memory.buffer, TYPICAL_FOOTPRINT);
  }

  private get isQuiet(): boolean {
    return this.spawner.isIdle && areWorkersQuiet(this.arena);
  }

  private get poller(): number {
    return this.arena.memory.load(this.arena.global(Global.Poller));
  }

  private *nestedLabels(): Generator<string> {
    const { table, layout } = this.member;
    if (areWorkersQuiet(this.arena)) return;
    for (const task of table.all()) {
      if ([Phase.Free, Phase.Notice].includes(table.phase(task)) || table.spawner(task) === layout.host) continue;
      const definition = this.spawner.catalog.definitionOf(task);
      if (definition !== undefined) yield definition.label;
    }
  }

  /** The worker has printed an uncaught exception itself. One that never started is reported if none ever does. */
  private recoverFrom(worker: number, name: number, cause: unknown, wasReady: boolean): void {
    this.monitor.onCrash(worker, cause);
    this.spawner.forgetLastRunner();
    if (this.undertaker.bury(worker, name, cause) || !wasReady) return;
    console.error(`Pilfer's worker ${worker} died and is being replaced:`, (cause as Error).message ?? cause);
  }
}
