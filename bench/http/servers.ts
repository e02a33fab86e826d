import cluster from 'node:cluster';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import type { RuntimeOptions } from 'pilfer';
import { compute } from '../jobs.js';
import { whyUnavailable } from '../net/servers.js';
import { RUNTIME, WORKERS } from '../settings.js';
import { type AppName, apps, type Offload } from './apps.js';

/** An HTTP server on loopback, which ends with this process. */
export interface Server {
  port: number;
  /** Runs the heavy computation wherever this server's handlers would. */
  offload: Offload;
}

/** Gives a reason instead when it cannot run on this machine. */
export type StartServer = (app: AppName) => Promise<Server | string>;

export const inline: Offload = async (steps) => compute(steps);

async function onThisThread(app: AppName, offload: Offload): Promise<Server> {
  const server = await apps[app](offload);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, offload };
}

export const nodeHttp: StartServer = (app) => onThisThread(app, inline);

export const withPiscina: StartServer = async (app) => {
  const { start } = await import('../pools/piscina.js');
  return onThisThread(app, start().caller('compute'));
};

export const nodeCluster: StartServer = async (app) => {
  cluster.setupPrimary({ exec: fileURLToPath(new URL('cluster-worker.js', import.meta.url)), args: [app] });
  const listening = await Promise.all(Array.from({ length: WORKERS }, () => once(cluster.fork(), 'listening')));
  return { port: listening[0][0].port, offload: inline };
};

export function pilfer(options: RuntimeOptions = {}): StartServer {
  return async (name) => {
    const lack = await whyUnavailable(options.poller);
    if (lack) return lack;
    const { configure, spawn } = await import('pilfer');
    const { serve } = await import('pilfer/http');
    const { app, heavy } = await import('./tasks.js');
    configure({ ...RUNTIME, ...options });
    const { address } = await serve(app.bind(name), { port: 0 });
    return { port: address.port as number, offload: (steps) => spawn(heavy, steps) };
  };
}
