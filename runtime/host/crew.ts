import { setTimeout } from 'node:timers';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { Address } from '../../scheduler/memory.js';
import { type Arena, PerThread } from '../arena.js';
import { usableCpus } from '../cpus.js';
import { codeOf } from '../errors.js';
import { Counter, Counters } from '../metrics.js';
import type { RuntimeOptions } from '../options.js';
import { type PolicySource, policySource } from '../policy/option.js';
import { estateOf, nameOfThread, roll } from '../roll.js';
import { depot } from '../sync/depot/client.js';
import type { DirectLine } from '../transport/courier.js';
import { drain } from '../transport/drain.js';
import type { Delivery, ToHost, ToWorker } from '../transport/protocol.js';
import { BackOff } from './back-off.js';
import type { Service } from './service.js';
import { outputLock, Thread } from './threads.js';

/** A worker may die for other reasons while it imports a module; this many in a row are taken to be the module's doing. */
const FATAL_IMPORTS = 3;

/** A start can fail for a passing reason, such as a shortage of descriptors; this many in a row are taken not to. */
const FATAL_STARTS = 5;

export interface CrewEvents {
  onDelivery(delivery: Delivery): void;
  /** A worker, with this name on the roll, has died. Its replacement starts after this returns. */
  onDeath(worker: number, name: number, cause: unknown, wasReady: boolean): void;
  /** A worker could not start at all. */
  onFailure(cause: unknown): void;
}

interface Seat {
  readonly thread: Thread;
  readonly port: MessagePort;
  readonly importing: Set<string>;
  isReady: boolean;
  hasQuit: boolean;
}

/** Starts a runtime's worker threads, and replaces those that die. */
export class Crew implements DirectLine {
  /** Resolved when every worker has started once. */
  readonly started = Promise.withResolvers<void>();
  /** It has a hole for a worker whose thread could not be created. */
  private readonly seats: Seat[] = [];
  private readonly backOffs: BackOff[] = [];
  private readonly deathsByModule = new Map<string, number>();
  private readonly fatalModules = new Map<string, unknown>();
  private readonly cpus = usableCpus();
  private readonly policy: PolicySource;
  private hired = 0;
  private stopped = false;

  constructor(
    private readonly arena: Arena,
    private readonly options: RuntimeOptions,
    private readonly service: Service,
    private readonly events: CrewEvents,
  ) {
    this.policy = policySource(options.policy);
  }

  /** Starts the workers that the runtime has come to need. */
  staff(): void {
    while (this.hired < this.arena.staff) this.hire(this.hired++);
  }

  reaches(thread: number): boolean {
    return this.seats[thread]?.isReady === true;
  }

  send(worker: number, delivery: Delivery): void {
    this.seats[worker].port.postMessage(delivery, delivery.parcel.transfers);
  }

  /** Handles whatever the workers have posted, without waiting for the event loop. */
  receive(): void {
    for (const seat of Object.values(this.seats)) drain(seat.port, (message: ToHost) => this.handle(seat, message));
  }

  /** Whether every worker that has been hired is running. */
  get isComplete(): boolean {
    return this.seats.filter(({ isReady }) => isReady).length === this.hired;
  }

  /** Has each worker that may have something to report turn its event loop. Returns the words that they then set. */
  askForTurns(): Address[] {
    return this.seats.flatMap(({ isReady, port }, index) => {
      if (!isReady || this.tasksRunBy(index) === 0) return [];
      port.postMessage({ kind: 'turn' } satisfies ToWorker);
      return this.arena.of(index, PerThread.HasTurned);
    });
  }

  async stop(lastWords: Promise<void> | undefined): Promise<void> {
    this.stopped = true;
    this.receive();
    if (lastWords !== undefined) await lastWords;
    await Promise.all(this.seats.map(({ thread }) => thread.stop()));
    for (const { thread } of Object.values(this.seats)) roll().strike(estateOf(nameOfThread(thread.threadId)));
  }

  private hire(index: number): void {
    if (this.stopped) return;
    const { port1: port, port2: hostPort } = new MessageChannel();
    const brokerPort = this.service.connect(index);
    const depotLine = depot().extend();
    const { resourceLimits, execArgv, env } = this.options;
    try {
      const thread = new Thread(
        {
          role: 'worker',
          buffer: this.arena.memory.buffer,
          workers: this.arena.layout.regulars,
          cpus: this.cpus,
          policy: this.policy,
          pollerBackend: this.options.poller,
          index,
          hostPort,
          brokerPort,
          depotLine,
          outputLock: outputLock.buffer,
          argv: process.argv,
          workerData: this.options.workerData,
          fatalModules: this.fatalModules,
          isReplacement: index in this.seats,
        },
        {
          resourceLimits,
          execArgv: execArgv && [...execArgv],
          env,
          transferList: [hostPort, brokerPort, depotLine.port],
        },
      );
      const seat: Seat = { thread, port, importing: new Set(), isReady: false, hasQuit: false };
      this.seats[index] = seat;
      port.on('message', (message: ToHost) => this.handle(seat, message)).unref();
      thread.exited.then((cause) => this.bury(index, seat, cause));
    } catch (error) {
      port.close();
      brokerPort.close();
      depotLine.port.close();
      this.replace(index, false, error);
    }
  }

  private replace(index: number, wasReady: boolean, cause: unknown): void {
    this.backOffs[index] ??= new BackOff();
    const backOff = this.backOffs[index];
    const delayMs = backOff.afterDeath(wasReady, this.tasksRunBy(index));
    // The spare starts as the others did, so it can only be short of descriptors or threads. They serve meanwhile.
    if (backOff.failedStarts >= FATAL_STARTS && index < this.arena.layout.regulars) this.events.onFailure(cause);
    else if (delayMs === 0) this.hire(index);
    else setTimeout(() => this.hire(index), delayMs).unref();
  }

  private tasksRunBy(index: number): number {
    return new Counters(this.arena, index).get(Counter.TasksRun);
  }

  private handle(seat: Seat, message: ToHost): void {
    switch (message.kind) {
      case 'parcel':
        this.events.onDelivery(message);
        break;
      case 'needsService':
        this.service.start();
        break;
      case 'importing':
        seat.importing.add(message.url);
        break;
      case 'imported':
        seat.importing.delete(message.url);
        this.deathsByModule.delete(message.url);
        break;
      case 'quitting':
        seat.hasQuit = true;
        break;
      case 'ready':
        seat.isReady = true;
        if (this.isComplete) this.started.resolve();
    }
  }

  private bury(index: number, seat: Seat, cause: unknown): void {
    outputLock.release(seat.thread.threadId);
    if (this.stopped) return;
    this.receive();
    const wasReady = seat.isReady;
    seat.isReady = false;
    // No module is to blame if the worker was terminated, or if a task ended it.
    const isSuspicious = seat.hasQuit || codeOf(cause) === 'ERR_WORKER_OUT_OF_MEMORY';
    for (const url of isSuspicious ? seat.importing : []) {
      const deaths = (this.deathsByModule.get(url) ?? 0) + 1;
      this.deathsByModule.set(url, deaths);
      if (deaths >= FATAL_IMPORTS) this.fatalModules.set(url, cause);
    }
    this.events.onDeath(index, nameOfThread(seat.thread.threadId), cause, wasReady);
    this.replace(index, wasReady, cause);
  }
}
