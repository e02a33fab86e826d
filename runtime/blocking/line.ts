import type { MessagePort } from 'node:worker_threads';
import { Encoder } from '../codec/encoder.js';
import { cloneError } from '../codec/refusal.js';
import { Letter } from '../sync/letter.js';
import { captureLocals } from '../tasks/task-local.js';
import type { Call, Settle } from './call.js';
import type { FromCaller, Request, ToCaller } from './protocol.js';
import { transfersOf } from './result.js';

/** One thread's line to the `Dispatcher`. */
export class Line {
  private readonly calls = new Map<number, Call>();
  private lastId = 0;
  private onIdle: (() => void) | undefined = undefined;

  constructor(private readonly port: MessagePort) {
    port.on('message', (message: ToCaller) => {
      const { id } = message;
      if (message.kind === 'timedOut') return this.calls.get(id)?.timeOut();
      this.take(id).end(message.result);
      if (message.needsReceipt) port.postMessage({ kind: 'receipt', id } satisfies FromCaller);
    });
    port.on('close', () => {
      for (const id of this.calls.keys()) this.take(id).end(undefined);
    });
    port.unref();
  }

  /** Calls `settle` once the task has really stopped. If it throws, nothing has moved and nothing is held. */
  send(call: Call, args: unknown[], settle: Settle): void {
    const id = ++this.lastId;
    call.begin(settle, this.post(id, call, args));
    call.subscribe({ onCancel: () => this.port.postMessage({ kind: 'stop', id } satisfies FromCaller) });
    this.calls.set(id, call);
    this.port.ref();
  }

  /** Resolves when every call has ended. One waiter at a time. */
  async idle(): Promise<void> {
    while (this.calls.size > 0) {
      await new Promise<void>((resolve) => {
        this.onIdle = resolve;
      });
      // The handlers of the last call's promise may make another, so they get to run first.
      await new Promise((resolve) => process.nextTick(resolve));
    }
  }

  private post(id: number, { task }: Call, args: unknown[]): (() => void)[] {
    const { definition, settings } = task;
    const locals = captureLocals();
    const encoder = Encoder.acquire();
    try {
      encoder.list([
        ...task.leading,
        ...args,
        locals === undefined ? settings.wrappers : [locals, ...settings.wrappers],
      ]);
      const request: Request = {
        kind: 'run',
        id,
        locator: definition.locator,
        bound: task.bindings.map(({ snapshot }) => snapshot),
        values: new Letter(encoder.message).sealed,
        timeout: settings.timeout,
      };
      this.port.postMessage(request, transfersOf(request.values));
      return encoder.message.commit();
    } catch (error) {
      throw cloneError(error, 'args', definition.label);
    } finally {
      encoder.release();
    }
  }

  private take(id: number): Call {
    const call = this.calls.get(id) as Call;
    this.calls.delete(id);
    if (this.calls.size === 0) {
      this.port.unref();
      this.onIdle?.();
    }
    return call;
  }
}
