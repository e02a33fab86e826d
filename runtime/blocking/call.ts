import { ambientSource } from '../cancel/ambient.js';
import { Source } from '../cancel/source.js';
import { RuntimeClosedError, TimeoutError, WorkerCrashedError } from '../errors.js';
import { sourcesFor } from '../spawning/packer.js';
import { unseal } from '../sync/letter.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { weighAll } from '../transport/ballast.js';
import { Outcome } from '../transport/body.js';
import type { Result } from './protocol.js';

export type Settle = (succeeded: boolean, value: unknown) => void;

/** A blocking task as its caller sees it. It is cancelled with the caller, by its signals and by its timeout. */
export class Call extends Source {
  private readonly parents: readonly Source[];
  private cleanups: (() => void)[] = [];
  private settle: Settle = () => {};

  constructor(readonly task: TaskHandle) {
    super();
    this.parents = sourcesFor(task.settings, ambientSource());
    this.checkParents();
  }

  /** From here until `end`, an enclosing scope waits. */
  begin(settle: Settle, cleanups: (() => void)[]): void {
    this.settle = settle;
    this.cleanups = cleanups;
    for (const parent of this.parents) {
      parent.retain();
      parent.subscribe(this);
    }
  }

  timeOut(): void {
    this.onCancel(new TimeoutError(`Task ${this.task.definition.label} timed out`));
  }

  end(result: Result | undefined): void {
    this.checkParents();
    try {
      this.settle(true, this.read(result));
    } catch (error) {
      this.settle(false, error);
    }
    for (const cleanup of this.cleanups) cleanup();
    for (const parent of this.parents) {
      parent.unsubscribe(this);
      parent.release();
    }
  }

  /** One may have been cancelled on another thread, with its notice still on the way. */
  private checkParents(): void {
    const parent = this.parents.find(({ cancelled }) => cancelled);
    if (parent !== undefined) this.onCancel(parent.reason);
  }

  private read(result: Result | undefined): unknown {
    if (result === undefined) throw this.cancelled ? this.reason : new RuntimeClosedError('The runtime has stopped');
    weighAll(result.value);
    const value = unseal(result.value);
    if (result.outcome === Outcome.Returned) return value;
    if (result.outcome === Outcome.Threw) throw value;
    const why = (value as Error | undefined)?.message ?? value;
    throw new WorkerCrashedError(`The thread for blocking task ${this.task.definition.label} died: ${why}`, {
      cause: value,
    });
  }
}
