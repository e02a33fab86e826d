/** Synchronous round trips to a thread that runs no user code, so that decoding never has to be asynchronous. */

import type { MessagePort, Transferable } from 'node:worker_threads';
import type { Address, Memory } from '../../scheduler/memory.js';
import { drain } from './drain.js';

interface Reply<Content> {
  readonly kind: 'reply';
  readonly content: Content;
}

/** `counter` is the word that the other end's `ReplyPort` waits on. */
export function sendReply(
  port: MessagePort,
  memory: Memory,
  counter: Address,
  content: unknown,
  transfers: Transferable[] = [],
): void {
  port.postMessage({ kind: 'reply', content } satisfies Reply<unknown>, transfers);
  memory.add(counter, 1);
  memory.notify(counter);
}

/** The receiving end. Messages that are not replies go to `onNotice`. It does not keep the thread alive. */
export class ReplyPort<Content, Notice extends { readonly kind: string }> {
  private reply: Reply<Content> | undefined = undefined;

  constructor(
    private readonly port: MessagePort,
    private readonly memory: Memory,
    private readonly counter: Address,
    private readonly onNotice: (notice: Notice) => void,
  ) {
    port.on('message', this.handle).unref();
  }

  /** Call after posting a request. Blocks for the round trip, which is some tens of microseconds. */
  awaitReply(): Content {
    for (;;) {
      const seen = this.memory.load(this.counter);
      drain(this.port, this.handle);
      const { reply } = this;
      this.reply = undefined;
      if (reply !== undefined) return reply.content;
      this.memory.wait(this.counter, seen);
    }
  }

  private readonly handle = (message: Reply<Content> | Notice): void => {
    if (message.kind === 'reply') this.reply = message as Reply<Content>;
    else this.onNotice(message as Notice);
  };
}
