import { createServer, type RequestListener, type Server } from 'node:http';
import type { Server as SecureServer } from 'node:https';
import { coded } from '../errors.js';
import { wrongType } from '../validate.js';

/** The part of a Fastify instance that Pilfer uses. */
interface Framework {
  readonly server: Server | SecureServer;
  ready(): PromiseLike<unknown>;
  close(): PromiseLike<unknown>;
}

/** What the task given to `serve` returns. An Express app is a request listener. */
export type App = RequestListener | Server | SecureServer | Framework;

/** @internal */
export interface Prepared {
  readonly server: Server;
  close(): unknown;
}

function isServer(value: unknown): value is Server {
  return typeof (value as Server | undefined)?.closeIdleConnections === 'function';
}

function isFramework(value: unknown): value is Framework {
  const { server, ready } = (value ?? {}) as Partial<Framework>;
  return isServer(server) && typeof ready === 'function';
}

/** @internal */
export async function prepare(app: unknown): Promise<Prepared> {
  if (typeof app === 'function') return prepare(createServer(app as RequestListener));
  if (isFramework(app)) {
    // Until then, Fastify answers requests without running its hooks.
    await app.ready();
    const { server, close } = await prepare(app.server);
    return { server, close: () => app.close().then(close) };
  }
  if (!isServer(app)) {
    const expected =
      "a request listener (Hono's is getRequestListener(app.fetch)), an http.Server or a Fastify instance";
    throw wrongType("The result of serve's task", expected, app);
  }
  if (app.listening) {
    app.close();
    throw coded(Error, 'ERR_ALREADY_SERVING', 'serve does the listening, so its task must not call listen');
  }
  return { server: app, close: () => app.close() };
}
