import { NULL } from '../../scheduler/memory.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { closeFrame, type Frame, openFrame } from '../cancel/ambient.js';
import { Lifeline } from '../cancel/lifeline.js';
import { Source } from '../cancel/source.js';
import type { Token } from '../cancel/token.js';
import type { Tokens } from '../cancel/tokens.js';
import type { Spawner } from '../spawning/spawner.js';
import { arrivalsHere, hasPermanentMeetingPlace } from '../sync/state.js';
import type { TaskContext } from '../tasks/task.js';
import { ContextFlag, cellIn } from '../transport/body.js';

/** `this` in a task. All those that nothing can cancel share one. */
export class Context implements TaskContext {
  readonly workerId: number;
  readonly #run: CancellableRun | undefined;

  constructor(workerId: number, run?: CancellableRun) {
    this.workerId = workerId;
    this.#run = run;
  }

  get signal(): AbortSignal {
    // A signal that lived as long as the worker would keep every listener that a task left on it.
    return this.#run?.signal ?? new AbortController().signal;
  }

  get cancelled(): boolean {
    return this.#run?.cause.cancelled ?? false;
  }

  throwIfCancelled(): void {
    this.#run?.cause.throwIfCancelled();
  }
}

/** The run of a task that can be cancelled. */
export class CancellableRun implements Frame {
  source: Source | undefined = undefined;
  private own: Source | undefined = undefined;
  private isRunning = true;
  private readonly arrivals = arrivalsHere();

  /** `cause` is the lifeline, if there is one, and otherwise the token. */
  private constructor(
    private readonly tokens: Tokens,
    readonly cause: Source,
    private readonly token: Token | undefined,
    private readonly lifeline: Lifeline | undefined,
    private readonly isTimed: boolean,
  ) {}

  /** Gives nothing if nothing can cancel the task. `isStolen` if another worker spawned it. */
  static of({ tokens, member }: Spawner, task: TaskId, flags: number, isStolen: boolean): CancellableRun | undefined {
    const cell = cellIn(flags);
    const token = cell === NULL ? undefined : tokens.enter(cell);
    const mayBeCut = (flags & ContextFlag.Shielded) === 0 && (isStolen || (flags & ContextFlag.Orphaned) !== 0);
    const lifeline = mayBeCut ? new Lifeline(member.memory, task, token) : undefined;
    const cause = lifeline ?? token;
    return cause && new CancellableRun(tokens, cause, token, lifeline, (flags & ContextFlag.Timed) !== 0);
  }

  isCancelledAtStart(flags: number): boolean {
    return (this.token !== undefined || (flags & ContextFlag.Orphaned) !== 0) && this.cause.cancelled;
  }

  /** The task's own, since the token may outlive any number of tasks and would keep the listeners that they left. */
  get signal(): AbortSignal {
    if (this.own === undefined) {
      this.own = new Source();
      if (this.isRunning) this.cause.subscribe(this.own);
    }
    if (this.cause.cancelled) this.own.onCancel(this.cause.reason);
    return this.own.signal;
  }

  /**
   * Ask once the arguments have been read. A frame slows all of the thread's promises, which a lifeline alone is not
   * worth. But a task that was given a channel or a lock, or can reach a `shared` channel, could wait on it for ever.
   */
  get needsFrame(): boolean {
    return this.token !== undefined || arrivalsHere() !== this.arrivals || hasPermanentMeetingPlace();
  }

  inFrame(body: () => unknown): unknown {
    if (this.isTimed) this.token?.cell.startClock();
    this.source = this.cause;
    return openFrame(this, body);
  }

  /** The spawner has a timer too, but it may be blocked. */
  suspend(): void {
    if (this.isTimed) this.token?.watchClock();
    this.lifeline?.watch();
  }

  /** Returns whether the task was cancelled, in which case nobody wants its result. */
  end(): boolean {
    // An orphan's result is dropped in any case, so there is no need to look for that news.
    const cancelled = this.token?.cancelled === true || this.cause.hasFired;
    this.isRunning = false;
    if (this.isTimed) this.token?.cell.stopClock();
    if (this.source !== undefined) closeFrame(this);
    if (this.own !== undefined && !this.cause.cancelled) this.cause.unsubscribe(this.own);
    this.lifeline?.end();
    if (this.token !== undefined) this.tokens.leave(this.token);
    return cancelled;
  }
}
