import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { RuntimeOptions } from 'pilfer';
import type { InternetAddress } from 'pilfer/net';
import { RUNTIME } from '../settings.js';
import type { Outcome, Sample } from '../workload.js';
import { type Client, startClient } from './client.js';
import { collectGarbage } from './garbage.js';

/** An echo server on loopback, in this process. */
export interface Server {
  port: number;
  /** On every thread. */
  collectGarbage(): Promise<unknown>;
  close(): unknown;
}

/** Gives a reason instead when it cannot run on this machine. */
export type StartServer = () => Promise<Server | string>;

export type Style = 'served' | 'handedOff';

export const nodeServer: StartServer = async () => {
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('data', (chunk) => socket.write(chunk) || socket.pause().once('drain', () => socket.resume()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, collectGarbage, close: () => server.close() };
};

/** It runs on the default runtime. */
export function pilferServer(style: Style, options: RuntimeOptions = {}): StartServer {
  return async () => {
    const lack = await whyUnavailable(options.poller);
    if (lack) return lack;
    const { configure, defaultRuntime } = await import('pilfer');
    const { listen } = await import('pilfer/net');
    const tasks = await import('./tasks.js');
    configure({ ...RUNTIME, ...options });
    const runtime = defaultRuntime();
    const listener = await listen({ port: 0 });
    listener.serve(tasks[style], {
      onError(error) {
        throw error;
      },
    });
    await runtime.ready();
    return {
      port: (listener.address as InternetAddress).port,
      collectGarbage: () => runtime.onEachWorker(tasks.collect).then(collectGarbage),
      close: () => runtime.close(),
    };
  };
}

export async function whyUnavailable(backend: RuntimeOptions['poller']): Promise<string | undefined> {
  const { backends } = await import('pilfer/poller');
  try {
    const built = backends();
    return backend && !built.includes(backend) ? `this platform has no ${backend}` : undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Contenders that each start a server and a load generator, and measure the pair. */
export function onServers(
  servers: Record<string, StartServer>,
  measure: (client: Client, server: Server) => Promise<Sample>,
): Record<string, () => Promise<Outcome>> {
  const contender = (start: StartServer) => async () => {
    const server = await start();
    if (typeof server === 'string') return { skipped: server };
    const client = await startClient(server.port);
    const sample = await measure(client, server);
    await client.close();
    await server.close();
    return { sample };
  };
  return Object.fromEntries(Object.entries(servers).map(([name, start]) => [name, contender(start)]));
}
