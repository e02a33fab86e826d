import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { type Arena, Global } from '../arena.js';
import type { Connection } from '../transport/protocol.js';
import { Thread } from './threads.js';

/** The thread that runs the broker. Most programs never need it, so it starts on demand. */
export class Service {
  private readonly arena: Arena;
  private readonly onDeath: (cause: unknown) => void;
  private thread: Thread | undefined;
  private waiting: Connection[] = [];
  private stopped = false;

  constructor(arena: Arena, onDeath: (cause: unknown) => void) {
    this.arena = arena;
    this.onDeath = onDeath;
  }

  /** A port to the broker, which may be posted to before the thread has started. */
  connect(thread: number): MessagePort {
    const { port1, port2 } = new MessageChannel();
    this.waiting.push({ thread, port: port2 });
    this.handOver();
    return port1;
  }

  start(): void {
    if (this.thread !== undefined || this.stopped) return;
    const { memory, layout } = this.arena;
    // No flags and no environment, so that it runs no preloaded user code.
    this.thread = new Thread(
      { role: 'service', buffer: memory.buffer, workers: layout.workers },
      { execArgv: [], env: {} },
    );
    this.thread.exited.then((cause) => this.stopped || this.onDeath(cause));
    this.handOver();
    memory.store(this.arena.global(Global.ServiceStarted), 1);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    for (const { port } of this.waiting) port.close();
    await this.thread?.stop();
  }

  private handOver(): void {
    if (this.thread === undefined) return;
    for (const connection of this.waiting) this.thread.worker.postMessage(connection, [connection.port]);
    this.waiting = [];
  }
}
