import { closeFrame, type Frame, openFrame } from '../cancel/ambient.js';
import { Source } from '../cancel/source.js';
import type { Token } from '../cancel/token.js';
import type { Tokens } from '../cancel/tokens.js';
import type { TaskContext } from '../tasks/task.js';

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
    return this.#run?.token.cancelled ?? false;
  }

  throwIfCancelled(): void {
    this.#run?.token.throwIfCancelled();
  }
}

/** The run of a task that can be cancelled. */
export class CancellableRun implements Frame {
  source: Source | undefined = undefined;
  private own: Source | undefined = undefined;

  constructor(
    private readonly tokens: Tokens,
    readonly token: Token,
    private readonly isTimed: boolean,
  ) {}

  /** The task's own, since the token may outlive any number of tasks and would keep the listeners that they left. */
  get signal(): AbortSignal {
    if (this.own === undefined) {
      this.own = new Source();
      if (this.source !== undefined) this.token.subscribe(this.own);
    }
    if (this.token.cancelled) this.own.onCancel(this.token.reason);
    return this.own.signal;
  }

  start(body: () => unknown): unknown {
    if (this.isTimed) this.token.cell.startClock();
    this.source = this.token;
    return openFrame(this, body);
  }

  /** The spawner has a timer too, but it may be blocked. */
  suspend(): void {
    if (this.isTimed) this.token.watchClock();
  }

  /** Returns whether the task was cancelled, in which case nobody wants its result. */
  end(): boolean {
    const { cancelled } = this.token;
    if (this.isTimed) this.token.cell.stopClock();
    if (this.source !== undefined) closeFrame(this);
    if (this.own !== undefined && !cancelled) this.token.unsubscribe(this.own);
    this.tokens.leave(this.token);
    return cancelled;
  }
}
