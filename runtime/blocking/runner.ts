/** What a blocking thread does. */

import { setImmediate } from 'node:timers/promises';
import { MessageChannel, type MessagePort, parentPort } from 'node:worker_threads';
import { Memory } from '../../scheduler/memory.js';
import { decodeList } from '../codec/decoder.js';
import { Block } from '../codec/format.js';
import { BUILD } from '../copy.js';
import { type DepotLine, WORD } from '../sync/depot/protocol.js';
import { boundValues } from '../tasks/binding.js';
import { type Definition, intern } from '../tasks/definition.js';
import { callWrapped, type Wrapper } from '../tasks/wrapper.js';
import { weighAll } from '../transport/ballast.js';
import { Outcome } from '../transport/body.js';
import { ReplyPort } from '../transport/reply-port.js';
import { Context } from '../worker/context.js';
import { Modules } from '../worker/modules.js';
import { prepareForTasks } from '../worker/start.js';
import { Line } from './line.js';
import type { BlockingSetup, Greeting, Progress, Request } from './protocol.js';
import { sendResult, transfersOf } from './result.js';

const NO_WORKER = -1;

class BlockingRunner {
  readonly line: Line;
  private readonly reports: MessagePort;
  /** A thread starts only for a task, so a module that kills it fails that task and causes no restart loop. */
  private readonly modules = new Modules(new Map(), () => {});
  private readonly context = Object.freeze(new Context(NO_WORKER));

  constructor(setup: BlockingSetup) {
    const [reports, calls] = [new MessageChannel(), new MessageChannel()];
    const greeting: Greeting = { reports: reports.port2, calls: calls.port2, replies: new SharedArrayBuffer(4) };
    parentPort?.postMessage({ [BUILD]: greeting }, [greeting.reports, greeting.calls]);
    this.reports = reports.port1;
    this.line = new Line(calls.port1);
    const replies = new ReplyPort<DepotLine, never>(this.reports, new Memory(greeting.replies), WORD, () => {});
    prepareForTasks('a blocking thread', { ...setup, depotLine: replies.awaitReply() }, this.modules);
    this.modules.started();
  }

  async run(request: Request): Promise<void> {
    const definition = intern(request.locator);
    try {
      this.finish(definition, Outcome.Returned, await this.call(definition, request));
    } catch (error) {
      this.finish(definition, Outcome.Threw, error);
    }
  }

  private async call(definition: Definition, { bound, values, timeout }: Request): Promise<unknown> {
    try {
      const fn = this.modules.findNow(definition) ?? (await this.modules.find(definition));
      for (const arrival of [values, ...bound]) weighAll(arrival);
      const args = [...bound.flatMap(boundValues), ...decodeList(new Block(values.body), 0, values)];
      const wrappers = args.pop() as Wrapper[];
      if (timeout !== undefined) this.reports.postMessage({ kind: 'started' } satisfies Progress);
      return await callWrapped(wrappers, () => Reflect.apply(fn, this.context, args), args);
    } finally {
      // Node reports a rejection that the task has left unhandled only now, and the program may end with the result.
      await setImmediate();
      await this.line.idle();
    }
  }

  private finish(definition: Definition, outcome: Outcome, value: unknown): void {
    sendResult(outcome, value, definition, (result) => {
      this.reports.postMessage({ kind: 'finished', result } satisfies Progress, transfersOf(result.value));
    });
  }
}

let runner: BlockingRunner | undefined;

export function becomeBlockingThread(setup: BlockingSetup): void {
  runner = new BlockingRunner(setup);
}

/** Present on a blocking thread only. */
export function ownLine(): Line | undefined {
  return runner?.line;
}

export function runRequest(request: Request): Promise<void> | undefined {
  return runner?.run(request);
}
