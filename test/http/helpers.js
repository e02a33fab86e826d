import { once } from 'node:events';
import { connect } from 'node:net';
import { sharedArray } from 'pilfer';
import { serve } from 'pilfer/http';
import { runtimeFor } from '../runtime/helpers.js';
import { Log } from './mirror.js';

export const newLog = () => sharedArray(Int32Array, Log.Words);

/** Serves `app`, whose arguments are the log and `args`, for as long as the test. */
export async function served(t, app, { workers = 2, args = [] } = {}) {
  const runtime = runtimeFor(t, workers);
  const log = newLog();
  const errors = [];
  const server = await serve(app.bind(log, ...args).with({ runtime }), {
    port: 0,
    onError: (error) => errors.push(error),
  });
  const { port } = server.address;
  return { runtime, server, log, errors, port, dial: () => dial(t, port) };
}

export const get = (path, headers = '') => `GET ${path} HTTP/1.1\r\nHost: test\r\n${headers}\r\n`;

/** A client that says and hears exact bytes. */
export class Client {
  heard = '';

  constructor(socket) {
    this.socket = socket;
    this.closed = new Promise((resolve) => socket.on('close', resolve));
    socket.on('error', () => {}).setEncoding('latin1');
    socket.on('data', (text) => {
      this.heard += text;
    });
  }

  /** Resolves to the match, and consumes what was heard up to its end. */
  async until(pattern) {
    for (;;) {
      const match = pattern.exec(this.heard);
      if (match !== null) {
        this.heard = this.heard.slice(match.index + match[0].length);
        return match;
      }
      if (this.socket.destroyed) throw new Error(`Closed after ${JSON.stringify(this.heard)}`);
      await Promise.race([new Promise((resolve) => this.socket.once('data', resolve)), this.closed]);
    }
  }

  /** For the `plain` app: resolves to the worker that answered. */
  async ask(path) {
    this.socket.write(get(path));
    return Number((await this.until(/\r\n\r\n(\d+)/))[1]);
  }

  async rest() {
    await this.closed;
    return this.heard;
  }
}

export async function dial(t, port, open = connect) {
  const socket = open({ port, host: '127.0.0.1', noDelay: true });
  t.teardown(() => socket.destroy());
  await once(socket, socket.encrypted ? 'secureConnect' : 'connect');
  return new Client(socket);
}
