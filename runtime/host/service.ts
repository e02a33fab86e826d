import { MessageChannel, type MessagePort, SHARE_ENV } from 'node:worker_threads';
import { type Arena, Global } from '../arena.js';
import type { PoolSetup } from '../blocking/protocol.js';
import type { RuntimeOptions } from '../options.js';
import { depot } from '../sync/depot/client.js';
import type { Connection } from '../transport/protocol.js';
import { outputLock, Thread, withoutPreloads } from './threads.js';

/** The thread that runs the broker and owns the blocking pool. Most programs never need it, so it starts on demand. */
export class Service {
  private thread: Thread | undefined;
  private lifeline: MessagePort | undefined;
  private waiting: Connection[] = [];
  private stopped = false;

  constructor(
    private readonly arena: Arena,
    private readonly options: RuntimeOptions,
    private readonly onDeath: (cause: unknown) => void,
  ) {}

  /** A port to the broker, which may be posted to before the thread has started. */
  connect(thread: number): MessagePort {
    const { port1, port2 } = new MessageChannel();
    // A dead predecessor that had posted anything would have had the thread started.
    const stale = this.waiting.findIndex((connection) => connection.thread === thread);
    if (stale >= 0) this.waiting.splice(stale, 1)[0].port.close();
    this.waiting.push({ thread, port: port2 });
    this.handOver();
    return port1;
  }

  start(): void {
    if (this.thread !== undefined || this.stopped) return;
    const { memory, layout } = this.arena;
    const { blocking, resourceLimits, execArgv = process.execArgv, env = process.env } = this.options;
    const { port1, port2: lifeline } = new MessageChannel();
    this.lifeline = port1;
    const pool: PoolSetup = {
      ...blocking,
      lifeline,
      depotLine: depot().extend(),
      outputLock: outputLock.buffer,
      argv: process.argv,
      workerData: this.options.workerData,
      execArgv,
      env: env === SHARE_ENV ? undefined : { ...env },
      resourceLimits,
    };
    // It can share only an environment that it has.
    this.thread = new Thread(
      { role: 'service', buffer: memory.buffer, workers: layout.regulars, pool },
      { ...withoutPreloads(env), transferList: [lifeline, pool.depotLine.port] },
    );
    this.thread.exited.then((cause) => this.stopped || this.onDeath(cause));
    this.handOver();
    memory.store(this.arena.global(Global.ServiceStarted), 1);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    for (const { port } of this.waiting) port.close();
    this.lifeline?.postMessage('stop');
    await this.thread?.exited;
  }

  private handOver(): void {
    if (this.thread === undefined) return;
    for (const connection of this.waiting) this.thread.worker.postMessage(connection, [connection.port]);
    this.waiting = [];
  }
}
