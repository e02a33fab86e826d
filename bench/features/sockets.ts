// Both ends of a socket are on the calling thread. An HTTP server is on other threads, and its client is Node's.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { type AddressInfo, createConnection, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { serve } from 'pilfer/http';
import { bindUdp, connect, listen, type Socket } from 'pilfer/net';
import { verify } from '../workload.js';
import type { Features, Operation } from './sizes.js';
import { jobs } from './tasks.js';

type Place = { host: string; port: number } | { path: string };

const LINE = 'a line of ordinary length, with its end\n';
const TCP = { host: '127.0.0.1', port: 0 };
const unix = (size: number) => ({
  path: join(process.platform === 'win32' ? '\\\\.\\pipe' : tmpdir(), `pilfer-bench-${process.pid}-${size}`),
});

function httpClient(start: () => Promise<number>) {
  const agent = new Agent({ keepAlive: true });
  let started: Promise<number> | undefined;
  const fetching = async (path: string, length: number, body?: Buffer): Promise<Operation> => {
    started ??= start();
    const options = { ...TCP, port: await started, agent, path, method: body ? 'POST' : 'GET' };
    return async () => {
      const [response] = await once(request(options).end(body), 'response');
      let received = 0;
      await once(
        response.on('data', (chunk: Buffer) => (received += chunk.length)),
        'end',
      );
      verify(received === length);
    };
  };
  return {
    'http-download': (size: number) => fetching(`/bytes/${size}`, size),
    'http-upload': (size: number) => fetching('/upload', 1, Buffer.alloc(size, 1)),
    'http-chunks': (size: number) => fetching(`/chunks/${size}`, size),
  };
}

function streamExchange(stream: Duplex, size: number): Operation {
  const bytes = Buffer.alloc(size, 1);
  let left = 0;
  let done: (value?: unknown) => void;
  stream.on('data', (chunk: Buffer) => {
    left -= chunk.length;
    if (left === 0) done();
  });
  return () =>
    new Promise((resolve) => {
      [left, done] = [size, resolve];
      stream.write(bytes);
    });
}

async function pilferEcho(place: Place): Promise<Socket> {
  using listener = await listen(place);
  const [client, served] = await Promise.all([connect(listener.address), listener.accept()]);
  served.pipeTo(served);
  return client;
}

async function exchange(place: Place, size: number): Promise<Operation> {
  const [socket, bytes] = [await pilferEcho(place), Buffer.alloc(size, 1)];
  return async () => verify((await Promise.all([socket.readExact(size), socket.write(bytes)]))[0][size - 1] === 1);
}

export const pilferSockets: Features<'sockets'> = {
  exchange: (size) => exchange(TCP, size),
  unix: (size) => exchange(unix(size), size),
  async lines(count) {
    const [socket, text] = [await pilferEcho(TCP), LINE.repeat(count)];
    return async () => {
      socket.write(text);
      for (let left = count; left > 0; left--) verify((await socket.readUntil('\n'))?.toString() === LINE);
    };
  },
  duplex: async (size) => streamExchange((await pilferEcho(TCP)).toStream(), size),
  async udp(size) {
    const [socket, bytes] = [await bindUdp(TCP), Buffer.alloc(size)];
    return async () => {
      await socket.sendTo(bytes, socket.address);
      verify((await socket.recvFrom()).data.length === size);
    };
  },
  ...httpClient(async () => (await serve(jobs.app, TCP)).address.port as number),
};

async function nodeEcho(place: Place): Promise<Duplex> {
  const server = createServer({ noDelay: true }, (served) => {
    served.pipe(served);
    server.close();
  });
  await once(server.listen(place), 'listening');
  const address = 'path' in place ? place : { ...TCP, port: (server.address() as AddressInfo).port };
  return createConnection(address).setNoDelay();
}

export const nodeSockets = (startHttp: () => Promise<number>): Features<'sockets'> => ({
  exchange: async (size) => streamExchange(await nodeEcho(TCP), size),
  unix: async (size) => streamExchange(await nodeEcho(unix(size)), size),
  async lines(count) {
    const [socket, text] = [await nodeEcho(TCP), LINE.repeat(count)];
    const lines = createInterface(socket)[Symbol.asyncIterator]();
    return async () => {
      socket.write(text);
      for (let left = count; left > 0; left--) verify((await lines.next()).value?.length === LINE.length - 1);
    };
  },
  duplex: async (size) => streamExchange(await nodeEcho(TCP), size),
  async udp(size) {
    const [socket, bytes] = [createSocket('udp4'), Buffer.alloc(size)];
    await once(socket.bind(0, TCP.host), 'listening');
    const { port } = socket.address();
    return async () => {
      socket.send(bytes, port, TCP.host);
      verify((await once(socket, 'message'))[0].length === size);
    };
  },
  ...httpClient(startHttp),
});
