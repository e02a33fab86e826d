import type { Backend } from '../backend.js';
import { outsideFrames } from '../cancel/ambient.js';
import { Group } from '../cancel/scope.js';
import type { WaitOptions } from '../cancel/wait.js';
import { backendFor, defaultRuntime, spawnHandle } from '../spawn.js';
import type { TaskHandle } from '../tasks/task-handle.js';

/** The spawns of one task that make up one loop. They wait for room under `maxPending`, and are cancelled together. */
export class Team {
  readonly group: Group;
  readonly backend: Backend;
  private readonly task: TaskHandle;
  private readonly isLimited: boolean;

  constructor(task: TaskHandle, options: WaitOptions) {
    const { isShielded, sources, runtime = defaultRuntime() } = task.settings;
    this.isLimited = runtime.options.maxPending !== undefined;
    this.backend = backendFor(task);
    this.group = isShielded ? outsideFrames(() => new Group(options, sources)) : new Group(options, sources);
    this.task = task.using({ isShielded: true, sources: [this.group] });
  }

  spawn(args: unknown[]): Promise<unknown> {
    if (!this.isLimited) return spawnHandle(this.task, args);
    return this.backend.capacity({ signal: this.group.signal }).then(() => spawnHandle(this.task, args));
  }
}
