// The handlers, which are the same under every server.
import { createServer, type RequestListener, type Server } from 'node:http';
import { stepsFor } from '../calibration.js';
import { compute } from '../jobs.js';
import { BACKEND_MS, BODY, HEAVY_MS } from './shape.js';

export type Offload = (steps: number) => PromiseLike<number>;

function plain(offload: Offload): RequestListener {
  return ({ url }, response) => {
    if (url === '/') response.end(BODY);
    else if (url === '/backend') setTimeout(() => response.end(BODY), BACKEND_MS);
    else if (url === '/inline') response.end(compute(stepsFor(HEAVY_MS)) > 0 && BODY);
    else offload(stepsFor(HEAVY_MS)).then(() => response.end(BODY));
  };
}

export const apps = {
  plain: async (offload: Offload) => createServer({ keepAliveTimeout: 60_000 }, plain(offload)),
  async express() {
    const { default: express } = await import('express');
    return createServer(express().get('/', (_request, response) => void response.send(BODY)));
  },
  async fastify() {
    const { fastify } = await import('fastify');
    const app = fastify().get('/', (_request, reply) => void reply.send(BODY));
    await app.ready();
    return app.server;
  },
} satisfies Record<string, (offload: Offload) => Promise<Server>>;

export type AppName = keyof typeof apps;
