import type { Member } from '../../scheduler/member.js';
import { Phase } from '../../scheduler/task-table.js';
import type { Arena } from '../arena.js';
import type { RuntimeOptions } from '../options.js';
import type { Runtime } from '../runtime.js';
import { Catalog } from '../tasks/catalog.js';
import { crashes, publishSoon, stalls } from './channels.js';
import { PerWorker } from './layout.js';
import { Tracer } from './tracer.js';
import { Watchdog } from './watchdog.js';

const DEFAULT_STALL_MS = 100;

/** The host's side of observing. */
export class Monitor {
  readonly watchdog: Watchdog;
  private readonly tracer: Tracer | undefined;
  private readonly catalog: Catalog;

  constructor(
    private readonly arena: Arena,
    private readonly member: Member,
    private readonly runtime: Runtime,
    { trace, stallThreshold = DEFAULT_STALL_MS }: RuntimeOptions,
  ) {
    this.catalog = new Catalog(arena);
    this.tracer = trace === undefined ? undefined : new Tracer(arena, trace, (job) => this.labelOf(job));
    this.watchdog = new Watchdog(arena, stallThreshold, (workerId, job, heldMs, hasEnded) => {
      publishSoon(stalls, { runtime, workerId, task: this.labelOf(job), heldMs, hasEnded });
    });
  }

  /** Call before the worker's tasks are failed. */
  onCrash(workerId: number, cause: unknown): void {
    const { arena, runtime } = this;
    arena.floats[arena.observe.of(workerId, PerWorker.Holder)] = 0;
    this.tracer?.onCrash(workerId);
    this.watchdog.publishEnded();
    if (crashes.hasSubscribers) publishSoon(crashes, { runtime, workerId, cause, tasks: this.runningOn(workerId) });
  }

  stop(): void {
    this.tracer?.finish();
    this.watchdog.stop();
  }

  private runningOn(dead: number): string[] {
    const { table } = this.member;
    const labels = new Set<string>();
    for (const task of table.all()) {
      const { phase, worker } = table.inspect(task);
      const definition = phase === Phase.Running && worker === dead ? this.catalog.definitionOf(task) : undefined;
      if (definition !== undefined) labels.add(definition.label);
    }
    return [...labels];
  }

  private labelOf(job: number): string {
    return this.catalog.definitionAt(job).label;
  }
}
