import { createServer } from 'node:http';
import { spawn, task } from 'pilfer';
import { serve } from 'pilfer/http';
import { Log, mirror, note, noted } from './mirror.js';

export const mirrored = task(import.meta, mirror);

/** Keeps its thread, as a long computation would, until the gate opens. */
export const block = task(import.meta, function (log) {
  note(log, Log.Started);
  Atomics.wait(log, Log.Gate, 0);
  return this.workerId;
});

export const whoAmI = task(import.meta, function () {
  return this.workerId;
});

/** Every reply is the id of the worker that gave it. */
export const plain = task(import.meta, function (log, settings) {
  const reply = (response) => response.end(`${this.workerId}`);
  const routes = {
    '/': reply,
    '/port': (response) => response.end(`${response.req.socket.remotePort}`),
    '/block': (response) => reply(response, block.fn.call(this, log)),
    '/offload': (response) => spawn(block, log).then((id) => response.end(`${id}`)),
    '/wait'(response) {
      note(log, Log.Started);
      noted(log, Log.Gate).then(() => reply(response));
    },
    '/throw'(response) {
      response.setHeader('X-Half-Done', '1');
      throw Object.assign(new Error('thrown'), { code: 'E_MINE' });
    },
    '/reject': async () => Promise.reject(new Error('rejected')),
    '/late'(response) {
      response.write('begun');
      throw new Error('late');
    },
    '/parse': (response) => response.req.resume().on('end', () => JSON.parse('{')),
    async '/hooked'(response) {
      response.writeHead = () => JSON.parse('{');
      response.end();
    },
    '/exit': () => process.exit(3),
  };
  const server = createServer((request, response) => routes[request.url](response));
  return Object.assign(server, settings).on('close', () => note(log, Log.Closed));
});

export const express = task(import.meta, async () => {
  const { default: express } = await import('express');
  return express()
    .use(express.json())
    .set('env', 'test')
    .get('/fail', async () => Promise.reject(new Error('failed')))
    .get('/users/:id', (request, response) => response.json({ id: request.params.id, ip: request.ip }))
    .post('/echo', (request, response) => response.json(request.body));
});

export const fastify = task(import.meta, async (log) => {
  const { fastify } = await import('fastify');
  return fastify()
    .register(async (app) => {
      app.addHook('onRequest', async (request, reply) =>
        request.headers['x-deny'] ? reply.code(401).send() : undefined,
      );
      app.addHook('onSend', async (_, reply) => void reply.header('x-hooked', 'yes'));
      app.get('/users/:id', async (request) => ({ id: request.params.id, ip: request.ip }));
      app.post('/echo', async (request) => request.body);
      app.get('/fail', async () => Promise.reject(new Error('failed')));
    })
    .addHook('onClose', async () => note(log, Log.Closed));
});

/** Its event streams end only when a `preClose` hook ends them. */
export const fastifyEvents = task(import.meta, async (log) => {
  const { fastify } = await import('fastify');
  const streams = [];
  return fastify({ serverFactory: (handler) => createServer(handler) })
    .get('/events', (_, reply) => {
      streams.push(reply.hijack().raw);
      reply.raw.write('data: 1\n\n');
    })
    .get('/wait', async () => {
      note(log, Log.Started);
      await noted(log, Log.Gate);
      return '0';
    })
    .addHook('onListen', async () => note(log, Log.Written))
    .addHook('preClose', async () => void streams.map((stream) => stream.end('data: bye\n\n')))
    .addHook('onClose', async () => note(log, Log.Closed));
});

export const hono = task(import.meta, async () => {
  const { Hono } = await import('hono');
  const { getRequestListener } = await import('@hono/node-server');
  const { getConnInfo } = await import('@hono/node-server/conninfo');
  const app = new Hono()
    .get('/users/:id', (c) => c.json({ id: c.req.param('id'), ip: getConnInfo(c).remote.address }))
    .get('/fail', () => Promise.reject(new Error('failed')))
    .onError((_, c) => c.text('failed', 500))
    .post('/echo', async (c) => c.json(await c.req.json()));
  return getRequestListener(app.fetch);
});

export const notAnApp = task(import.meta, () => ({ fetch() {} }));
export const listening = task(import.meta, () => createServer().listen(0));
export const failing = task(import.meta, function () {
  if (this.workerId === 1) throw new RangeError('no database');
  return () => {};
});

export const limited = task(import.meta, () => Object.assign(createServer(), { maxConnections: 10 }));

/** Its listener for `event` throws. */
export const touchy = task(import.meta, (_, event) =>
  createServer((_, response) => response.end()).on(event, () => JSON.parse('{')),
);

/** Serves from a worker, and resolves to what its own request got. */
export const servesItself = task(import.meta, async (log) => {
  const server = await serve(plain.bind(log), { port: 0 });
  const { status } = await fetch(`http://127.0.0.1:${server.address.port}`);
  await server.close();
  return status;
});
