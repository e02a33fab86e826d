import { coded } from '../errors.js';
import { spawnHandle } from '../spawn.js';
import type { Supervisor } from '../tasks/settings.js';
import type { Task } from '../tasks/task.js';
import { TaskHandle } from '../tasks/task-handle.js';
import { checkFunction, checkOptions } from '../validate.js';
import { closeFrame, openFrame } from './ambient.js';
import { Source } from './source.js';
import { checkSignal, NO_SOURCES, sourcesOf, type WaitOptions } from './wait.js';

export interface Scope {
  /** Like `spawn`. If the task fails, the scope is cancelled with its error, whether or not anything awaits it. */
  spawn<Args extends unknown[], Returned>(
    task: Task<Args, Returned>,
    ...args: NoInfer<Args>
  ): Promise<Awaited<Returned>>;
  /** Cancels the children and the body's waits. This is no failure: the scope rejects only if the body then does. */
  cancel(reason?: unknown): void;
  readonly signal: AbortSignal;
}

/**
 * A source that knows when all that runs under it has stopped.
 *
 * @internal
 */
export class Group extends Source implements Supervisor {
  accepted = 0;
  /** What cancelled it, unless that was `cancel`. */
  failure: { readonly error: unknown } | undefined = undefined;
  private parents: readonly Source[];
  private readonly onlyThis: readonly Source[] = [this];
  private dependents = 1;
  private hasEnded = false;
  private onEmpty: (() => void) | undefined = undefined;
  /** The task last spawned, and the same under this group. */
  private lastTask: unknown = undefined;
  private lastChild: unknown = undefined;

  constructor(options: WaitOptions, otherParents: readonly Source[] = []) {
    super();
    this.parents = [...sourcesOf(options), ...otherParents];
    for (const parent of this.parents) parent.throwIfCancelled();
    for (const parent of this.parents) {
      parent.retain();
      parent.subscribe(this);
    }
  }

  override get cancelled(): boolean {
    // A parent that finds itself cancelled tells this group at once.
    for (let index = 0; index < this.parents.length && !this.hasFired; index++) void this.parents[index].cancelled;
    return this.hasFired;
  }

  override get shared(): Source | undefined {
    return this.parents[0]?.shared;
  }

  override get isScope(): boolean {
    return true;
  }

  override retain(): void {
    this.dependents++;
  }

  override release(): void {
    if (--this.dependents === 0) this.onEmpty?.();
  }

  override onCancel(error: unknown): void {
    if (!this.hasFired) this.failure = { error };
    super.onCancel(error);
  }

  readonly fail = (error: unknown): void => this.onCancel(error);

  cancel(reason: unknown = new DOMException('The scope was cancelled', 'AbortError')): void {
    super.onCancel(reason);
  }

  spawn(task: unknown, args: unknown[]): Promise<unknown> {
    if (this.hasEnded) return Promise.reject(coded(Error, 'ERR_SCOPE_ENDED', 'The scope has already ended'));
    if (task !== this.lastTask) {
      this.lastTask = task;
      this.lastChild = task instanceof TaskHandle ? this.adopt(task) : task;
    }
    const { accepted } = this;
    const promise = spawnHandle(this.lastChild, args);
    if (this.accepted === accepted) promise.catch(this.fail);
    return promise;
  }

  /** Resolves when all that runs under the group has stopped. Call it once. */
  async join(): Promise<void> {
    // The handlers of the last child's promise may yet fail the group or spawn into it, so they get to run first.
    do {
      await new Promise<void>((resolve) => {
        this.onEmpty = resolve;
        this.release();
      });
      this.dependents++;
      await new Promise((resolve) => process.nextTick(resolve));
    } while (this.dependents > 1);
    this.hasEnded = true;
    for (const parent of this.parents) {
      parent.unsubscribe(this);
      parent.release();
    }
    // It stays ambient for a moment longer, and must not lead a spawn to a cell that it no longer holds.
    this.parents = NO_SOURCES;
  }

  /** The group already answers to whatever is ambient. */
  private adopt(task: TaskHandle): TaskHandle {
    const { sources } = task.settings;
    return task.using({
      isShielded: true,
      supervisor: this,
      sources: sources.length === 0 ? this.onlyThis : [this, ...sources],
    });
  }
}

/**
 * Runs `body` and waits for every task spawned within it, and for their descendants, to really stop. The first failure
 * cancels the rest, and the scope rejects with it. Otherwise it resolves to what `body` returns.
 *
 * @example
 * await scope(async (s) => {
 *   s.spawn(produce, channel);
 *   s.spawn(consume, channel);
 * });
 */
export async function scope<T>(body: (scope: Scope) => T, options: WaitOptions = {}): Promise<Awaited<T>> {
  checkFunction('The body of a scope', body);
  checkOptions<WaitOptions>('options', options, { signal: checkSignal });
  const group = new Group(options);
  const handle: Scope = {
    spawn: (task, ...args) => group.spawn(task, args) as Promise<never>,
    cancel: (reason) => group.cancel(reason),
    get signal() {
      return group.signal;
    },
  };
  const frame = { source: group };
  const [outcome] = await Promise.allSettled([openFrame(frame, async () => body(handle))]);
  if (outcome.status === 'rejected') group.fail(outcome.reason);
  await group.join();
  closeFrame(frame);
  if (group.failure !== undefined) throw group.failure.error;
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}
