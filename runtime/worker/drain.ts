import { clearTimeout, setTimeout } from 'node:timers';

/** A guess. Charges that outlast it are connections rather than requests, and are not waited for again. */
const PATIENCE_MS = 50;

export const enum Stage {
  None,
  /** Starts nothing but its own quick tasks. */
  Draining,
  /** Takes no new charges until it has looked for the long task again, or it would never get to it. */
  Drained,
}

/** Lets a worker's charges finish before it starts a long task. */
export class Drain {
  stage = Stage.None;
  /** How many of the charges are not worth waiting for. */
  private lasting = 0;
  private timer: NodeJS.Timeout | undefined = undefined;

  constructor(
    private readonly runner: { readonly charges: number },
    private readonly wake: () => void,
  ) {}

  /** Returns false if there is nothing to wait for. `parents` are charges that wait for the long task. */
  begin(parents: number): boolean {
    if (this.stage === Stage.Drained) return false;
    this.lasting = Math.max(this.lasting, parents);
    if (this.runner.charges <= this.lasting) return false;
    this.enter(Stage.Draining);
    return true;
  }

  review(): void {
    if (this.runner.charges > this.lasting) return;
    this.lasting = this.runner.charges;
    if (this.stage === Stage.Draining) this.enter(Stage.Drained);
  }

  finish(): void {
    if (this.stage === Stage.Drained) this.enter(Stage.None);
  }

  /** No stage but `None` outlasts the patience, whatever the worker goes on to start. */
  private enter(stage: Stage): void {
    this.stage = stage;
    clearTimeout(this.timer);
    if (stage !== Stage.None) this.timer = setTimeout(this.giveUp, PATIENCE_MS).unref();
  }

  private readonly giveUp = (): void => {
    if (this.stage === Stage.Draining) this.lasting = this.runner.charges;
    this.enter(this.stage === Stage.Draining ? Stage.Drained : Stage.None);
    this.wake();
  };
}
