import type { MessagePort, Transferable } from 'node:worker_threads';
import { type Arena, Global, PerThread } from '../arena.js';
import { coded } from '../errors.js';
import { weighAll } from './ballast.js';
import type { Eviction, Lendable, Parcel, ToBroker } from './protocol.js';
import { ReplyPort } from './reply-port.js';

/** One thread's line to the `Broker`. Messages wait on the port until the service thread has started. */
export class BrokerClient {
  onEvict: (key: number) => void = () => {};
  private readonly port: MessagePort;
  private startService: (() => void) | undefined;
  /** A reply holds nothing if the sender died and took it along. */
  private readonly replies: ReplyPort<Parcel | Lendable | undefined, Eviction>;

  constructor(
    private readonly arena: Arena,
    thread: number,
    port: MessagePort,
    startService: () => void,
  ) {
    this.port = port;
    this.startService = startService;
    this.replies = new ReplyPort(port, arena.memory, arena.of(thread, PerThread.Replies), ({ key }) =>
      this.onEvict(key),
    );
  }

  /** Asks for the service thread. On a worker, that takes a turn of the host's event loop. */
  summon(): void {
    this.startService?.();
    this.startService = undefined;
  }

  post(message: ToBroker, transfers: Transferable[] = []): void {
    this.summon();
    this.port.postMessage(message, transfers);
  }

  /** What a dead worker has lent stands until its replacement calls this. */
  endInheritedLoans(): void {
    if (this.arena.memory.load(this.arena.global(Global.ServiceStarted)) !== 0) this.post({ kind: 'inherited' });
  }

  fetch(kind: 'collect', key: number): Parcel;
  fetch(kind: 'borrow', key: number): Lendable;
  fetch(kind: 'collect' | 'borrow', key: number): Parcel | Lendable {
    this.post({ kind, key });
    const content = this.replies.awaitReply();
    if (content === undefined) throw coded(Error, 'ERR_VALUE_LOST', 'A value was lost with the worker that sent it');
    weighAll(content);
    return content;
  }
}
