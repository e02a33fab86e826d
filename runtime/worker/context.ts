import { closeFrame, type Frame, openFrame } from '../cancel/ambient.js';
import type { Source } from '../cancel/source.js';
import type { Token } from '../cancel/token.js';
import type { Tokens } from '../cancel/tokens.js';
import type { TaskContext } from '../tasks/task.js';

/** `this` in a task. All those that nothing can cancel share one. */
export class Context implements TaskContext {
  readonly workerId: number;
  readonly #source: Source | undefined;

  constructor(workerId: number, source?: Source) {
    this.workerId = workerId;
    this.#source = source;
  }

  get signal(): AbortSignal {
    // A signal that lived as long as the worker would keep every listener that a task left on it.
    return this.#source?.signal ?? new AbortController().signal;
  }

  get cancelled(): boolean {
    return this.#source?.cancelled ?? false;
  }

  throwIfCancelled(): void {
    this.#source?.throwIfCancelled();
  }
}

/** The run of a task that can be cancelled. */
export class CancellableRun implements Frame {
  source: Source | undefined = undefined;

  constructor(
    private readonly tokens: Tokens,
    readonly token: Token,
    private readonly isTimed: boolean,
  ) {}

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
    this.tokens.leave(this.token);
    return cancelled;
  }
}
