import type { MessagePort, TransferListItem } from 'node:worker_threads';
import { type Arena, Global, PerThread } from '../arena.js';
import { coded } from '../errors.js';
import { weighAll } from './ballast.js';
import { drain } from './drain.js';
import type { FromBroker, Lendable, Parcel, ToBroker } from './protocol.js';

/** One thread's line to the `Broker`. Messages wait on the port until the service thread has started. */
export class BrokerClient {
  onEvict: (key: number) => void = () => {};
  private readonly arena: Arena;
  private readonly thread: number;
  private readonly port: MessagePort;
  private startService: (() => void) | undefined;
  private reply: Extract<FromBroker, { kind: 'reply' }> | undefined;

  constructor(arena: Arena, thread: number, port: MessagePort, startService: () => void) {
    this.arena = arena;
    this.thread = thread;
    this.port = port;
    this.startService = startService;
    port.on('message', this.handle).unref();
  }

  /** Asks for the service thread. Returns whether it is sure to come without the host's event loop having to turn. */
  summon(): boolean {
    this.startService?.();
    this.startService = undefined;
    return this.arena.memory.load(this.arena.global(Global.ServiceStarted)) !== 0;
  }

  post(message: ToBroker, transfers?: TransferListItem[]): void {
    this.summon();
    this.port.postMessage(message, transfers);
  }

  /** Blocks for the round trip, which is some tens of microseconds, so that decoding never has to be asynchronous. */
  fetch(kind: 'collect', key: number): Parcel;
  fetch(kind: 'borrow', key: number): Lendable;
  fetch(kind: 'collect' | 'borrow', key: number): Parcel | Lendable {
    const { memory } = this.arena;
    const replies = this.arena.of(this.thread, PerThread.Replies);
    let seen = memory.load(replies);
    this.post({ kind, key });
    while (this.reply === undefined) {
      memory.wait(replies, seen);
      seen = memory.load(replies);
      drain(this.port, this.handle);
    }
    const { content } = this.reply;
    this.reply = undefined;
    if (content === undefined) throw coded(Error, 'ERR_VALUE_LOST', 'A value was lost with the worker that sent it');
    weighAll(content);
    return content;
  }

  private readonly handle = (message: FromBroker): void => {
    if (message.kind === 'evict') this.onEvict(message.key);
    else this.reply = message;
  };
}
