import { ThreadBlock } from '../scheduler/layout.js';
import { Status } from '../scheduler/parking.js';
import type { TaskId } from '../scheduler/task-table.js';
import { Global } from './arena.js';
import type { WaitOptions } from './cancel/wait.js';
import type { Metrics } from './metrics.js';
import { createPoller, destroyPoller, drainPoller } from './net/shared-poller.js';
import type { Spawner } from './spawning/spawner.js';
import type { TaskHandle } from './tasks/task-handle.js';

export interface CloseReport {
  /** The name of each task that the timeout cut off. */
  readonly abandoned: readonly string[];
}

/**
 * What stands behind a `Runtime` once it is in use.
 *
 * @internal
 */
export abstract class Backend {
  abstract readonly pollerBackend: string | undefined;
  /** Throws once the runtime has stopped. */
  abstract get spawner(): Spawner;
  abstract spawn(task: unknown, args: unknown[]): Promise<unknown>;
  abstract ready(): Promise<void>;
  abstract capacity(options: WaitOptions | undefined): Promise<void>;
  abstract metrics(): Metrics;
  abstract close(timeout: number): Promise<CloseReport>;
  /** For Pilfer's own tasks, which no limit binds. */
  protected abstract spawnUnlimited(task: TaskHandle, args: unknown[]): Promise<unknown>;

  get workers(): number {
    return this.spawner.arena.layout.regulars;
  }

  onEachWorker(task: TaskHandle, args: unknown[]): Promise<unknown[]> {
    const spawnOn = (_: unknown, worker: number) => this.spawnUnlimited(task.using({ worker }), args);
    return Promise.all(Array.from({ length: this.spawner.arena.staff }, spawnOn));
  }

  /** Fills the task's record now. `arm` sees to it that its token gets to `Member.release`. */
  spawnHeld(task: TaskHandle, args: unknown[], arm: (token: TaskId) => void): Promise<unknown> {
    const hold = (token: TaskId) => {
      const { spawner } = this;
      spawner.keepWaiting(token);
      try {
        arm(token);
      } finally {
        spawner.noteArmed();
      }
    };
    return this.spawnUnlimited(task.using({ arm: hold }), args);
  }

  /** The id of the shared poller, which is made on first use. */
  poller(): number {
    const { arena, member } = this.spawner;
    const address = arena.global(Global.Poller);
    if (arena.memory.load(address) === 0) {
      const id = createPoller(this.pollerBackend);
      if (!arena.memory.compareAndSet(address, 0, id)) destroyPoller(id);
      else if (arena.memory.load(arena.global(Global.Closing)) !== 0) drainPoller(id);
      for (let worker = 0; worker < arena.layout.workers; worker++) member.parking.wake(worker, Status.Resting);
      // It hires the spare worker.
      member.ring(arena.layout.host, ThreadBlock.ResultsBell);
    }
    return arena.memory.load(address);
  }
}
