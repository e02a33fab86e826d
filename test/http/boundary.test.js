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

test('a connection is free to move after each whole message, and at no other byte', async (t) => {
  const listener = await during(t, listen({ port: 0 }));
  // It replies at once, so that only the parser knows that a body is still to come.
  const server = createServer((_, response) => response.end());
  const bytes = Buffer.from(MESSAGES.join(''));
  const idleAt = [];
  for (let cut = 1; cut <= bytes.length; cut++) {
    const [client, socket] = await Promise.all([connect(listener.address), listener.accept()]);
    let isIdle = false;
    const host = { onIdle: () => (isIdle = true), onClose() {} };
    const connection = new Connection(socket, 1, host, server);
    connection.visit(socket, bytes.subarray(0, cut));
    await turn();
    if (isIdle) idleAt.push(cut);
    connection.destroy();
    client.close();
  }
  t.deepEqual(
    idleAt,
    MESSAGES.map((_, index) => MESSAGES.slice(0, index + 1).join('').length),
  );
});
