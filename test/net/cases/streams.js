import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { connect, TLSSocket } from 'node:tls';
import { isWine } from '../../platform.js';
import { connectedPair } from '../../poller/helpers.js';
import { FLOOD_BYTES, isPending, narrowPair, readAll, selfSigned } from '../helpers.js';

export function streams(test) {
  test('TLS runs over toStream at both ends', async (t) => {
    const [client, server] = await narrowPair(t);
    const pem = selfSigned();
    const secureServer = new TLSSocket(server.toStream(), { isServer: true, key: pem, cert: pem });
    secureServer.pipe(secureServer);
    const secureClient = connect({ socket: client.toStream(), ca: pem, servername: 'localhost' });
    const closed = [secureClient, secureServer].map((end) => once(end, 'close'));
    const bytes = randomBytes(FLOOD_BYTES);
    secureClient.end(bytes);
    t.true((await buffer(secureClient)).equals(bytes));
    t.true(secureClient.authorized);
    await Promise.all(closed);
    t.true(client.closed && server.closed);
  });

  test('a stream starts with the unread bytes, half-closes, and closes the socket when both sides end', async (t) => {
    const [client, server] = await connectedPair(t);
    await client.write('a\nb');
    await server.readUntil('\n');
    const stream = server.toStream();
    const closed = once(stream, 'close');
    stream.cork();
    stream.write('x');
    stream.end('y');
    t.is(String(await readAll(client)), 'xy');
    await Promise.all([client.write('c'), client.shutdown()]);
    t.is(await text(stream), 'bc');
    await closed;
    t.true(server.closed);
  });

  // Wine 8 turns a reset behind unread bytes into an ordinary end, for node:net too.
  if (!isWine) {
    test('a stream that nobody reads holds its peer back, and a reset is its error', async (t) => {
      const [client, server] = await narrowPair(t);
      const stream = server.toStream();
      const writing = client.write(Buffer.alloc(FLOOD_BYTES)).catch(() => {});
      await once(stream, 'readable');
      t.true(await isPending(writing));
      client.reset();
      await t.throwsAsync(buffer(stream), { code: 'ECONNRESET' });
      t.true(server.closed);
    });
  }
}
