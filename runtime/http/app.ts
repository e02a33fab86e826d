import { createServer, type RequestListener, type Server } from 'node:http';
import type { Server as SecureServer } from 'node:https';
import { coded } from '../errors.js';
import type { Address } from '../net/address.js';
import { wrongType } from '../validate.js';
import { familyOf } from './socket-stream.js';

/** The part of a Fastify instance that Pilfer uses. */
interface Framework {
  readonly server: Server | SecureServer;
  listen(options: object): PromiseLike<unknown>;
  close(): PromiseLike<unknown>;
}

/** What the task given to `serve` returns. An Express app is a request listener. */
export type App = RequestListener | Server | SecureServer | Framework;

/** @internal */
export interface Prepared {
  readonly server: Server;
  /** Call as closing begins. The app keeps what its handlers need until `emptied`. */
  close(emptied: Promise<void>): PromiseLike<unknown>;
}

/** Node applies these as it accepts, which it does not do here. */
const UNENFORCED = ['maxConnections', 'blockList'];

function isServer(value: unknown): value is Server {
  return typeof (value as Server | undefined)?.closeIdleConnections === 'function';
}

function isFramework(value: unknown): value is Framework {
  const { server, listen } = (value ?? {}) as Partial<Framework>;
  return isServer(server) && typeof listen === 'function';
}

/** Has a server act as if it were bound to `address` once it is told to listen. */
function standIn(server: Server, address: Address): Prepared {
  if (server.listening) {
    server.close();
    throw coded(Error, 'ERR_ALREADY_SERVING', 'serve does the listening, so its task must not call listen');
  }
  const limit = UNENFORCED.find((name) => Reflect.get(server, name) != null);
  if (limit !== undefined) throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `serve cannot enforce a server's ${limit}`);
  const close = server.close.bind(server);
  server.address = () =>
    address.path ?? { address: address.host, family: familyOf(address) as string, port: address.port };
  server.listen = () => {
    // This starts the header and request timeouts.
    server.emit('listening');
    return server;
  };
  return { server, close: (emptied) => emptied.then(() => new Promise((resolve) => close(resolve))) };
}

/** Fastify runs its `preClose` hooks, which may end connections, then closes its server, then runs `onClose`. */
async function startFramework(app: Framework, address: Address): Promise<Prepared> {
  const { server, close } = standIn(app.server, address);
  await app.listen({ ...address });
  return {
    server,
    close(emptied) {
      server.close = (done) => {
        close(emptied).then(() => done?.(), done);
        return server;
      };
      return app.close();
    },
  };
}

/** @internal */
export async function prepare(app: unknown, address: Address): Promise<Prepared> {
  if (typeof app === 'function') return prepare(createServer(app as RequestListener), address);
  if (isFramework(app)) return startFramework(app, address);
  if (!isServer(app)) {
    const expected =
      "a request listener (Hono's is getRequestListener(app.fetch)), an http.Server or a Fastify instance";
    throw wrongType("The result of serve's task", expected, app);
  }
  const prepared = standIn(app, address);
  app.listen();
  return prepared;
}
