import { EventEmitter } from 'node:events';
import { clearTimeout, setTimeout } from 'node:timers';
import type { MessagePort } from 'node:worker_threads';
import type { Described } from '../codec/handles.js';
import { Outcome } from '../transport/body.js';
import type { Progress, Request, Result, ToCaller } from './protocol.js';
import { sendResult, transfersOf } from './result.js';

/** A blocking task as the service thread sees it. */
export class Job {
  /** Piscina takes either kind of signal, and this is the cheaper by far. */
  readonly signal = new EventEmitter();
  isStopped = false;
  readonly ended = Promise.withResolvers<void>();
  /** Handles what its thread has reported so far. Present once it has a thread. */
  catchUp: (() => void) | undefined = undefined;
  private result: Result | undefined = undefined;
  private timer: NodeJS.Timeout | undefined = undefined;

  constructor(
    readonly request: Request,
    private readonly caller: MessagePort,
  ) {}

  /** The handles that move with its arguments and its result. */
  get movers(): readonly Described[] {
    return this.request.values.movers.concat(this.result?.value.movers ?? []);
  }

  onProgress(progress: Progress): void {
    if (progress.kind === 'finished') this.result = progress.result;
    else this.timer = setTimeout(() => this.expire(), this.request.timeout);
  }

  stop(): void {
    this.isStopped = true;
    this.signal.emit('abort');
  }

  /** A result that was sent before the thread died still counts. */
  crash(cause: unknown): void {
    sendResult(Outcome.Crashed, cause, { label: '' }, (result) => {
      this.result ??= result;
    });
  }

  end(): void {
    const { result } = this;
    clearTimeout(this.timer);
    this.caller.postMessage(
      { kind: 'ended', id: this.request.id, result, needsReceipt: this.movers.length > 0 } satisfies ToCaller,
      result === undefined ? [] : transfersOf(result.value),
    );
    this.ended.resolve();
  }

  private expire(): void {
    this.catchUp?.();
    if (this.result !== undefined) return;
    this.caller.postMessage({ kind: 'timedOut', id: this.request.id } satisfies ToCaller);
    this.stop();
  }
}
