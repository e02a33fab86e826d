import { createServer } from 'node:http';
import { setImmediate as turn } from 'node:timers/promises';
import test from 'ava';
import { Connection } from '../../dist/runtime/http/connection.js';
import { connect, listen } from '../../dist/runtime/net/index.js';
import { during } from '../poller/helpers.js';
import { get } from './helpers.js';

const MESSAGES = [
  get('/'),
  'POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\n\r\n\r\n',
  'POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nT: 1\r\n\r\n',
  get('/'),
];

/** Whether a new connection is free to move after each of `chunks`. */
async function idleAfter(listener, server, chunks) {
  const [client, socket] = await Promise.all([connect(listener.address), listener.accept()]);
  let isIdle;
  const connection = new Connection(socket, 1, { onIdle: () => (isIdle = true), onClose() {} }, server);
  const verdicts = [];
  for (const chunk of chunks) {
    isIdle = false;
    connection.visit(socket, Buffer.from(chunk));
    await turn();
    verdicts.push(isIdle);
  }
  connection.destroy();
  client.close();
  return verdicts;
}

/** It replies at once, so that only the parser knows that a body is still to come. */
const hasty = () => createServer((_, response) => response.end());

test('a connection is free to move after each whole message, and at no other byte', async (t) => {
  const [listener, server] = [await during(t, listen({ port: 0 })), hasty()];
  const bytes = Buffer.from(MESSAGES.join(''));
  const idleAt = [];
  for (let cut = 1; cut <= bytes.length; cut++) {
    const [isIdle] = await idleAfter(listener, server, [bytes.subarray(0, cut)]);
    if (isIdle) idleAt.push(cut);
  }
  t.deepEqual(
    idleAt,
    MESSAGES.map((_, index) => MESSAGES.slice(0, index + 1).join('').length),
  );
});

test('after an offer to upgrade that was declined, it stays until another request is whole', async (t) => {
  const offer = get('/', 'Connection: upgrade\r\nUpgrade: h2c\r\n');
  const chunks = [offer, 'GE', get('/').slice(2), '\r\n'];
  t.deepEqual(await idleAfter(await during(t, listen({ port: 0 })), hasty(), chunks), [false, false, true, true]);
});

test('after a parse error, it stays for the listener that will answer it', async (t) => {
  const server = hasty().on('clientError', () => {});
  const chunks = [get('/'), get('/ /'), get('/')];
  t.deepEqual(await idleAfter(await during(t, listen({ port: 0 })), server, chunks), [true, false, false]);
});
