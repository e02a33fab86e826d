import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { buffer, json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectSecurely } from 'node:tls';
import test from 'ava';
import * as fc from 'fast-check';
import WebSocket from 'ws';
import { selfSigned } from '../net/helpers.js';
import { isWine } from '../platform.js';
import { mirrored } from './apps.js';
import { dial, get, newLog, served } from './helpers.js';
import { BLOCK, Log, mirror, note, noted } from './mirror.js';

const post = (path, headers, body) => `POST ${path} HTTP/1.1\r\nHost: test\r\n${headers}\r\n\r\n${body}`;
const CHUNKED = 'Transfer-Encoding: chunked';

const VALID = [
  ...['/a?b=c', '/empty', '/text', '/later', '/chunks'].map((path) => get(path)),
  get('/', 'X-Twice: 1\r\nX-Twice: 2\r\n'),
  get('/', 'Expect: something\r\n'),
  `\r\n${get('/after-a-stray-line')}`,
  'HEAD /text HTTP/1.1\r\nHost: test\r\n\r\n',
  post('/', 'Content-Length: 0', ''),
  post('/', 'Content-Length: 30', 'GET /smuggled HTTP/1.1\r\nA:\r\n\r\n'),
  post('/early', 'Content-Length: 30', 'GET /smuggled HTTP/1.1\r\nA:\r\n\r\n'),
  post('/', CHUNKED, '3\r\nabc\r\n4;x=y\r\n\r\n\r\n\r\n0\r\nX-Trailer: 1\r\n\r\n'),
  post('/early', CHUNKED, '3\r\nabc\r\n0\r\n\r\n'),
  post('/', 'Expect: 100-continue\r\nContent-Length: 2', 'ok'),
];

/** Each ends the connection. The second part is never cut: bytes sent after the fault would race with the reply. */
const ENDINGS = [
  [get('/', 'Connection: close\r\n'), ''],
  ['GET /old HTTP/1.0\r\n\r\n', ''],
  ['GET /old HTTP/1.0\r\nConnection: keep-alive\r\n\r\n', ''],
  ['GET / HTTP/1.1\r\n\r\n', ''],
  ['', '\0nonsense'],
  ['GET / HTTP/1.1\r\nHost: test\r\nBad', ' Name: 1\r\n\r\n'],
  ['POST / HTTP/1.1\r\nHost: test\r\nContent-Length: 1\r\n', `${CHUNKED}\r\n\r\n`],
  [post('/', CHUNKED, '1\r\na\r\n'), 'zz\r\n'],
  [`GET / HTTP/1.1\r\nHost: test\r\nX-Big: ${'x'.repeat(15_000)}`, `${'x'.repeat(2000)}\r\n\r\n`],
];

const cuts = fc.array(fc.noBias(fc.nat(1000)), { maxLength: 5 });
const conversations = fc.record({
  bursts: fc.array(fc.tuple(fc.array(fc.constantFrom(...VALID), { maxLength: 4 }), cuts), { maxLength: 3 }),
  ending: fc.tuple(fc.constantFrom(...ENDINGS), cuts),
});

async function sendInPieces({ socket }, text, permilles) {
  let from = 0;
  for (const to of [...permilles.toSorted((a, b) => a - b), 1000].map((at) => Math.round((text.length * at) / 1000))) {
    if (to > from) socket.write(text.slice(from, to), 'latin1');
    from = to;
    // So that the pieces mostly arrive apart.
    await sleep(1);
  }
}

async function converse(client, { bursts, ending: [[start, fault], at] }) {
  const replies = [];
  for (const [requests, permilles] of bursts) {
    await sendInPieces(client, requests.join('') + get('/mark'), permilles);
    replies.push((await client.until(/^.*?<mark>/s))[0]);
  }
  await sendInPieces(client, start, at);
  if (fault !== '') client.socket.write(fault, 'latin1');
  return [...replies, await client.rest()].map(withoutDate);
}

const withoutDate = (text) => text.replaceAll(/Date: .*?GMT/g, 'Date:');

/** The same server under `node:http` and under `serve`. */
async function both(t, options = {}) {
  const log = newLog();
  const reference = mirror(log, options).listen(0, '127.0.0.1');
  t.teardown(() => reference.close().closeAllConnections());
  await once(reference, 'listening');
  return [{ port: reference.address().port, log }, await served(t, mirrored, { args: [options] })];
}

/** Asserts that `observe` sees the same of both servers, and returns that. */
async function same(t, servers, observe) {
  const [expected, actual] = await Promise.all(servers.map(observe));
  t.deepEqual(actual, expected);
  return actual;
}

function agreeOnConversations(t, servers, numRuns, open) {
  const agree = fc.property(conversations, async (conversation) => {
    await same(t, servers, async ({ port }) => converse(await dial(t, port, open), conversation));
  });
  return fc.assert(agree, { seed: 5, numRuns, endOnFailure: true });
}

test.serial('the same bytes, cut at random places, get the same bytes back', async (t) => {
  await agreeOnConversations(t, await both(t), 120);
});

/** Sends `text` in one packet with the end of the handshake, and resolves to the reply. */
async function sendBehindHandshake(t, port, ca, text) {
  const raw = connect(port, '127.0.0.1');
  t.teardown(() => raw.destroy());
  const carrier = new Duplex({
    allowHalfOpen: false,
    read() {},
    write(chunk, _encoding, done) {
      raw.write(chunk);
      done();
    },
  });
  raw.once('data', () => raw.cork());
  raw.on('data', (chunk) => carrier.push(chunk));
  raw.on('error', () => {}).on('close', () => carrier.push(null));
  const client = await dial(t, port, () => connectSecurely({ socket: carrier, ca, servername: 'localhost' }));
  client.socket.write(text, () => raw.uncork());
  return client.rest();
}

// Under Wine, node:https itself sometimes loses the error reply that it sends just before closing.
if (!isWine) {
  test.serial('so they do over HTTPS', async (t) => {
    const pem = String(selfSigned());
    const open = (address) => connectSecurely({ ...address, ca: pem, servername: 'localhost' });
    await agreeOnConversations(t, await both(t, { pem }), 40, open);
  });

  test.serial('over HTTPS, a bad request in one packet with the end of the handshake gets its reply', async (t) => {
    const pem = String(selfSigned());
    const { port } = await served(t, mirrored, { args: [{ pem }] });
    for (const size of [0, 100, 200, 500, 1000, 2000, 5000, 12_000, 17_000]) {
      const reply = await sendBehindHandshake(t, port, pem, get('/', `X-Big: ${'x'.repeat(size)}\r\nBad Name: 1\r\n`));
      t.regex(reply, size > 16_384 ? /^HTTP\/1.1 431/ : /^HTTP\/1.1 400/, `${size} bytes`);
    }
  });

  test.serial('over HTTPS, nonsense that comes straight after the handshake or a reply gets its 400', async (t) => {
    const pem = String(selfSigned());
    const { port } = await served(t, mirrored, { args: [{ pem }] });
    for (let round = 0; round < 60; round++) {
      const client = await dial(t, port, (address) =>
        connectSecurely({ ...address, ca: pem, servername: 'localhost' }),
      );
      if (round % 2 === 1) {
        client.socket.write(get('/mark'));
        await client.until(/<mark>/);
      }
      client.socket.write('\0nonsense');
      t.regex(await client.rest(), /^HTTP\/1.1 400/);
    }
  });
}

test.serial('a client that waits for 100 Continue gets it', async (t) => {
  await same(t, await both(t), async ({ port }) => {
    const client = await dial(t, port);
    client.socket.write(post('/', 'Expect: 100-continue\r\nContent-Length: 2\r\nConnection: close', ''));
    await client.until(/^HTTP\/1.1 100 Continue\r\n\r\n/);
    client.socket.write('ok');
    return client.rest();
  });
});

test.serial('a large upload waits for its handler, and arrives whole', async (t) => {
  const body = randomBytes(64 * 2 ** 20);
  const seen = await same(t, await both(t), async ({ port, log }) => {
    const upload = request({ port, host: '127.0.0.1', method: 'PUT', path: '/gated', agent: false }).end(body);
    await noted(log, Log.Started);
    await sleep(100);
    const wasHeldBack = !upload.writableFinished;
    note(log, Log.Gate);
    return [wasHeldBack, (await json((await once(upload, 'response'))[0])).body];
  });
  // Under Wine the client's write finishes early, with Node's own server too.
  t.deepEqual(seen, [!isWine, createHash('sha256').update(body).digest('hex')]);
});

test.serial('a large download waits for its reader, and arrives whole', async (t) => {
  const seen = await same(t, await both(t), async ({ port, log }) => {
    const fetchFrom = async (path) => (await once(request({ port, host: '127.0.0.1', path }).end(), 'response'))[0];
    const isBlocks = (bytes, count) => bytes.equals(Buffer.concat(Array(count).fill(BLOCK)));
    const response = await fetchFrom('/download');
    await sleep(100);
    const wasHeldBack = Atomics.load(log, Log.Written) < 512;
    const gives = async (path, count) => isBlocks(await buffer(await fetchFrom(path)), count);
    return [
      wasHeldBack,
      isBlocks(await buffer(response), 512),
      await gives('/whole', 256),
      await gives('/uneven', 207),
    ];
  });
  t.deepEqual(seen, [true, true, true, true]);
});

for (const how of ['destroy', 'resetAndDestroy']) {
  test.serial(`a handler hears that its client has gone (${how})`, async (t) => {
    const seen = await same(t, await both(t), async ({ port, log }) => {
      const clients = [await dial(t, port), await dial(t, port)];
      clients[0].socket.write(get('/abandoned'));
      clients[1].socket.write(post('/abandoned', 'Content-Length: 9', 'half'));
      await noted(log, Log.Started, 2);
      for (const { socket } of clients) socket[how]();
      await Promise.all([noted(log, Log.Closed, 2), noted(log, Log.Aborted)]);
      return [log[Log.Closed], log[Log.Aborted]];
    });
    t.deepEqual(seen, [2, 1]);
  });
}

test.serial('a client that ends its side after a request still gets the reply', async (t) => {
  const heard = await same(t, await both(t), async ({ port }) => {
    const client = await dial(t, port);
    client.socket.end(get('/mark'));
    return client.rest();
  });
  t.regex(heard, /<mark>$/);
});

for (const scheme of ['ws', 'wss']) {
  test.serial(`${scheme} connections echo, and close cleanly`, async (t) => {
    const pem = scheme === 'wss' ? String(selfSigned()) : undefined;
    const messages = ['hello', randomBytes(2 ** 20), ''];
    const seen = await same(t, await both(t, { pem }), async ({ port }) => {
      const socket = new WebSocket(`${scheme}://127.0.0.1:${port}`, { ca: pem, servername: 'localhost' });
      await once(socket, 'open');
      const echoes = [];
      for (const message of messages) {
        socket.send(message);
        echoes.push(Buffer.from(message).equals((await once(socket, 'message'))[0]));
      }
      socket.close(4000);
      return [echoes, (await once(socket, 'close'))[0]];
    });
    t.deepEqual(seen, [[true, true, true], 4000]);
  });
}

const QUICK = { headersTimeout: 1000, requestTimeout: 1500, connectionsCheckingInterval: 50 };
const TIMEOUTS = {
  'says nothing': [QUICK, '', /^HTTP\/1.1 408/],
  'never ends its headers': [QUICK, 'GET / HTTP/1.1\r\nHo', /^HTTP\/1.1 408/],
  'never ends its second request': [QUICK, `${get('/mark')}GET / HT`, /<mark>HTTP\/1.1 408/],
  'never ends its body': [QUICK, post('/', 'Content-Length: 9', 'half'), /^HTTP\/1.1 408/],
  'is idle after a request': [{ keepAliveTimeout: 100 }, get('/mark'), /<mark>$/],
  'waits on a silent handler': [{ settings: { timeout: 100 } }, get('/abandoned'), /^$/],
};

for (const [what, [options, bytes, expected]] of Object.entries(TIMEOUTS)) {
  test(`a client that ${what} is timed out`, async (t) => {
    const heard = await same(t, await both(t, options), async ({ port }) => {
      const client = await dial(t, port);
      client.socket.write(bytes);
      return client.rest();
    });
    t.regex(heard, expected);
  });
}

test('a timeout too long for a timer does not fire', async (t) => {
  const client = await (await served(t, mirrored)).dial();
  client.socket.write(get('/patient', 'Connection: close\r\n'));
  t.regex(await client.rest(), /patient$/);
});

test('maxRequestsPerSocket counts across requests', async (t) => {
  const heard = await same(t, await both(t, { settings: { maxRequestsPerSocket: 2 } }), async ({ port }) => {
    const client = await dial(t, port);
    client.socket.write(get('/mark'));
    await client.until(/<mark>/);
    client.socket.write(get('/mark'));
    return (await client.until(/^.*<mark>/s))[0];
  });
  t.regex(heard, /Connection: close/);
});
