// One server, which the differential tests run under both `node:http` and `serve`.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { setImmediate as turn } from 'node:timers/promises';
import { WebSocketServer } from 'ws';

export const BLOCK = Buffer.from(Array.from({ length: 2 ** 16 }, (_, index) => index % 251));

async function describe(request, response) {
  const hash = createHash('sha256');
  await new Promise((resolve) => request.on('data', (chunk) => hash.update(chunk)).on('end', resolve));
  const { method, url, httpVersion, rawHeaders, rawTrailers, socket } = request;
  const { remoteAddress, remoteFamily, localAddress, encrypted } = socket;
  const peer = {
    state: socket.readyState,
    remoteAddress,
    remoteFamily,
    localAddress,
    encrypted,
    hasPort: socket.remotePort > 0,
  };
  response.end(JSON.stringify({ method, url, httpVersion, rawHeaders, rawTrailers, peer, body: hash.digest('hex') }));
}

/** `log` is shared with the test, which waits on its words. */
export const Log = { Written: 0, Aborted: 1, Closed: 2, Started: 3, Gate: 4, Words: 5 };

export function note(log, word) {
  Atomics.add(log, word, 1);
  Atomics.notify(log, word);
}

export async function noted(log, word, count = 1) {
  for (let seen = log[word]; seen < count; seen = Atomics.load(log, word))
    await Atomics.waitAsync(log, word, seen).value;
}

function routes(log) {
  return {
    '/mark': (_, response) => response.end('<mark>'),
    '/early': (_, response) => response.end('before the body'),
    '/empty': (_, response) => response.writeHead(204).end(),
    '/text': (_, response) => response.setHeader('X-Latin', 'é').end('é€😀'.repeat(9000)),
    '/later': (_, response) => setTimeout(() => response.end('later'), 2),
    '/patient': (request, response) => request.setTimeout(2 ** 40) && setTimeout(() => response.end('patient'), 20),
    // In separate turns: Node joins the writes of one into a chunk, unless the response is waiting for its socket.
    async '/chunks'(_, response) {
      response.setHeader('Trailer', 'X-Sum');
      response.write('one');
      await turn();
      response.write('74776f', 'hex');
      response.addTrailers({ 'X-Sum': '3' });
      await turn();
      response.end(Buffer.from('three'));
    },
    async '/download'(_, response) {
      for (let block = 0; block < 512; block++) {
        note(log, Log.Written);
        if (!response.write(BLOCK)) await once(response, 'drain');
      }
      response.end();
    },
    '/whole': (_, response) => response.end(Buffer.concat(Array(256).fill(BLOCK))),
    '/uneven'(_, response) {
      response.cork();
      for (const count of [1, 3, 200, 1, 2]) response.write(Buffer.concat(Array(count).fill(BLOCK)));
      response.uncork();
      response.end();
    },
    async '/gated'(request, response) {
      note(log, Log.Started);
      await noted(log, Log.Gate);
      await describe(request, response);
    },
    '/abandoned'(request, response) {
      request.on('error', (error) => error.code === 'ECONNRESET' && note(log, Log.Aborted)).resume();
      response.on('close', () => response.writableEnded || note(log, Log.Closed));
      note(log, Log.Started);
    },
  };
}

export function mirror(log, { pem, settings, ...options } = {}) {
  const handlers = routes(log);
  const handle = (request, response) => {
    response.sendDate = false;
    (handlers[request.url] ?? describe)(request, response);
  };
  const server = pem
    ? https.createServer({ key: pem, cert: pem, ...options }, handle)
    : http.createServer(options, handle);
  new WebSocketServer({ server }).on('connection', (socket) => {
    socket.on('message', (data, binary) => socket.send(data, { binary }));
  });
  return Object.assign(server, settings);
}
