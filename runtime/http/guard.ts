/** In `node:http` a handler that throws ends the process. Here it would end a worker and other people's requests. */

import type { EventEmitter } from 'node:events';
import { type Server, ServerResponse, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';

/** Each passes a request, and then its response or its socket. */
const REQUEST_EVENTS = ['request', 'checkContinue', 'checkExpectation', 'upgrade', 'connect', 'dropRequest'];
/** Each passes a socket, after an error if there is one. */
const SOCKET_EVENTS = ['connection', 'secureConnection', 'timeout', 'clientError', 'tlsClientError'];
const REPLY = Symbol('reply');

type Reply = ServerResponse | Duplex;
type Guarded = EventEmitter & { [REPLY]: Reply };

function abandon(reply: Reply): void {
  if (!(reply instanceof ServerResponse)) {
    reply.destroy();
  } else if (!reply.headersSent) {
    for (const name of reply.getHeaderNames()) reply.removeHeader(name);
    // Middleware may have replaced `writeHead` with one that returns nothing.
    reply.writeHead(500, STATUS_CODES[500]);
    reply.end(STATUS_CODES[500]);
  } else if (!reply.writableEnded) {
    reply.destroy();
  }
}

/** Has a throw or a rejection in one of the server's handlers fail that request alone. */
export function guard(server: Server, onError: (error: unknown) => void): void {
  function fail(reply: Reply, error: unknown): void {
    try {
      abandon(reply);
    } catch {
      // A hook on the response, which may be what failed in the first place.
      reply.destroy();
    }
    onError(error);
  }

  // A handler goes on in the listeners that it adds, such as one that parses the body at its end.
  function emit(this: Guarded, ...args: unknown[]): boolean {
    try {
      return Reflect.apply(Object.getPrototypeOf(this).emit, this, args);
    } catch (error) {
      fail(this[REPLY], error);
      return true;
    }
  }

  function watch(emitter: EventEmitter, reply: Reply): void {
    (emitter as Guarded)[REPLY] = reply;
    emitter.emit = emit;
  }

  for (const event of [...REQUEST_EVENTS, ...SOCKET_EVENTS]) {
    const hasRequest = REQUEST_EVENTS.includes(event);
    const listeners = server.rawListeners(event);
    server.removeAllListeners(event);
    for (const listener of listeners) {
      const guarded = (...args: [EventEmitter, Reply?]) => {
        const reply = args[1] ?? (args[0] as Duplex);
        if (hasRequest) {
          watch(args[0], reply);
          watch(reply, reply);
        }
        try {
          const result: unknown = Reflect.apply(listener, server, args);
          // Fastify's reply is a thenable too, but its `then` adds listeners.
          if (result instanceof Promise) result.catch((error) => fail(reply, error));
        } catch (error) {
          fail(reply, error);
        }
      };
      // `removeListener` looks for this property.
      server.on(event, Object.assign(guarded, { listener }));
    }
  }
}
