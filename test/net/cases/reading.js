import { setImmediate as turn } from 'node:timers/promises';
import * as fc from 'fast-check';
import { connect, listen } from 'pilfer/net';
import { isWindows } from '../../platform.js';
import { connectedPair, during } from '../../poller/helpers.js';
import { times } from '../../runtime/helpers.js';
import { cancelWaiting, isPending, readAll } from '../helpers.js';

const textOf = (maxLength, minLength = 0) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength });

/** What successive calls of `readUntil` should give, and what they should leave. */
function piecesOf(text, delimiter, maxBytes) {
  const end = text.indexOf(delimiter) + delimiter.length;
  if (end >= delimiter.length && end <= maxBytes) {
    return [text.slice(0, end), ...piecesOf(text.slice(end), delimiter, maxBytes)];
  }
  if (text === '') return [null, ''];
  return [text.length >= maxBytes ? 'ERR_READ_LIMIT' : 'ERR_UNEXPECTED_EOF', text];
}

async function readPieces(socket, delimiter, maxBytes) {
  const pieces = [];
  do pieces.push(await socket.readUntil(delimiter, { maxBytes }).catch(({ code }) => code));
  while (Buffer.isBuffer(pieces.at(-1)));
  pieces.push(await readAll(socket));
  return pieces.map((piece) => piece && String(piece));
}

export function reading(test) {
  test('readUntil gives the same pieces wherever the stream is cut', async (t) => {
    const listener = await during(t, listen({ port: 0 }));
    const inputs = [fc.array(textOf(12), { maxLength: 12 }), textOf(4, 1), fc.integer({ min: 1, max: 40 })];
    const property = fc.property(...inputs, async (cuts, delimiter, maxBytes) => {
      const [client, server] = await Promise.all([connect(listener.address), listener.accept()]);
      const pieces = readPieces(server, delimiter, maxBytes);
      for (const cut of cuts) await client.write(cut).then(turn);
      client.close();
      t.deepEqual(await pieces, piecesOf(cuts.join(''), delimiter, maxBytes));
      server.close();
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('readUntil stops at 1 MiB by default', async (t) => {
    const [client, server] = await connectedPair(t);
    const writing = client.write(`${'x'.repeat(2 ** 20)}\n`);
    await t.throwsAsync(server.readUntil('\n'), { code: 'ERR_READ_LIMIT' });
    t.is((await server.readUntil('\n', { maxBytes: 2 ** 20 + 1 })).length, 2 ** 20 + 1);
    await writing;
  });

  test('reads of every kind are served in the order of their calls', async (t) => {
    const [client, server] = await connectedPair(t);
    const reads = [server.readExact(3), server.readUntil(';'), server.readExact(0), server.read(), server.read()];
    await client.write('a');
    t.true(await isPending(reads[0]));
    await Promise.all([client.write('bcd;ef'), client.shutdown()]);
    t.deepEqual((await Promise.all(reads)).map(String), ['abc', 'd;', '', 'ef', 'null']);
  });

  test('readExact rejects at an early end, and leaves what came', async (t) => {
    const [client, server] = await connectedPair(t);
    await Promise.all([client.write('ab'), client.shutdown()]);
    await t.throwsAsync(server.readExact(2 ** 30), { code: 'ERR_UNEXPECTED_EOF' });
    t.is(String(await readAll(server)), 'ab');
  });

  test('a cancelled read loses no bytes', async (t) => {
    const [client, server] = await connectedPair(t);
    await cancelWaiting(t, (options) => server.read(options));
    await client.write('a');
    await cancelWaiting(t, (options) => server.readExact(4, options));
    await client.write('b');
    await t.throwsAsync(server.read({ signal: AbortSignal.abort(new Error('Early')) }), { message: 'Early' });
    let behind;
    await cancelWaiting(t, (options) => {
      const first = server.readUntil('\n', options);
      behind = server.readExact(2);
      return first;
    });
    t.is(String(await behind), 'ab');
  });

  test('a chunk is never written again', async (t) => {
    const [client, server] = await connectedPair(
      t,
      { port: 0 },
      { sendBufferSize: 2 ** 20, receiveBufferSize: 2 ** 20 },
    );
    const sent = [250_000, 1, 140_000, 33, 5000, 200_000].map((size, index) => Buffer.alloc(size, index + 1));
    const received = [];
    for (const bytes of sent)
      received.push((await Promise.all([client.write(bytes), server.readExact(bytes.length)]))[1]);
    t.true(Buffer.concat(received).equals(Buffer.concat(sent)));
  });

  test('an idle connection holds no read buffer', async (t) => {
    const pairs = await Promise.all(times(100, () => connectedPair(t)));
    const before = process.memoryUsage().arrayBuffers;
    for (const [, server] of pairs) readAll(server);
    t.true(process.memoryUsage().arrayBuffers - before < 2 ** 19);
  });

  test('a socket that is always ready lets the event loop turn', async (t) => {
    const [client, server] = await connectedPair(t);
    await client.write(Buffer.alloc(1000));
    await server.readExact(1);
    const readBytewise = async () => {
      for (let count = 0; count < 200; count++) await server.readExact(1);
    };
    const loop = readBytewise();
    t.true(await isPending(loop));
    await loop;
  });

  test('a reset fails the pending read, and then the writes', async (t) => {
    const [client, server] = await connectedPair(t);
    const pending = server.read();
    client.reset();
    t.like(await t.throwsAsync(pending), { code: 'ECONNRESET', syscall: 'read' });
    t.like(await t.throwsAsync(server.write('x')), { code: isWindows ? 'ECONNRESET' : 'EPIPE', syscall: 'write' });
    await server.shutdown();
    if (!isWindows) t.is(server.remoteAddress, undefined);
  });

  test("closing rejects a pending read and ends a loop, and closing again spares the descriptor's next user", async (t) => {
    const [, server] = await connectedPair(t);
    const [pending, looping] = [server.read(), readAll(server)];
    server.close();
    await t.throwsAsync(pending, { code: 'ERR_SOCKET_CLOSED' });
    t.is((await looping).length, 0);
    const [a, b] = await connectedPair(t);
    server.close();
    server.reset();
    await t.throwsAsync(server.write('stale'), { code: 'ERR_SOCKET_CLOSED' });
    await a.write('fresh');
    t.is(String(await b.read()), 'fresh');
  });
}
