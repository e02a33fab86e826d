import { type Address, NULL } from '../../scheduler/memory.js';
import type { Scheduler } from '../../scheduler/scheduler.js';
import type { TaskId } from '../../scheduler/task-table.js';
import type { Arena } from '../arena.js';
import type { Catalog } from '../tasks/catalog.js';
import type { Definition } from '../tasks/definition.js';
import { Body } from '../transport/body.js';
import { Job } from './job.js';
import type { Modules } from './modules.js';
import { Reputation } from './reputation.js';

/** Finds the function for a task's record, and loads the modules of those that this worker does not have yet. */
export class Jobs {
  /** That of the last task asked about. */
  last: Job | undefined = undefined;
  loading = 0;
  private lastAddress: Address = NULL;
  private readonly byAddress = new Map<Address, Job>();
  private readonly byDefinition = new Map<Definition, Job>();

  constructor(
    private readonly arena: Arena,
    private readonly scheduler: Scheduler,
    private readonly catalog: Catalog,
    private readonly modules: Modules,
    private readonly wake: () => void,
  ) {}

  of(task: TaskId): Job {
    const address = this.scheduler.memory.get(task + Body.Job);
    if (address !== this.lastAddress) {
      this.last = this.byAddress.get(address) ?? this.learn(address);
      this.lastAddress = address;
    }
    return this.last as Job;
  }

  /** The task goes back on offer while its module loads, in case another worker is ready sooner. */
  defer(task: TaskId, job: Job): void {
    if (!job.isLoading) this.load(job);
    this.scheduler.shelve(task);
  }

  private learn(address: Address): Job {
    const definition = this.catalog.definitionAt(address);
    const job = this.byDefinition.get(definition) ?? new Job(definition, new Reputation(this.arena, definition));
    job.provide(this.modules.findNow(definition));
    this.byDefinition.set(definition, job);
    this.byAddress.set(address, job);
    return job;
  }

  private async load(job: Job): Promise<void> {
    job.isLoading = true;
    this.loading++;
    this.scheduler.addObstacle();
    try {
      job.provide(await this.modules.find(job.definition));
    } catch (error) {
      job.provide(() => {
        throw error;
      });
    }
    this.loading--;
    this.scheduler.removeObstacle();
    this.wake();
  }
}
