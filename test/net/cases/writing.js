import { randomBytes } from 'node:crypto';
import { isLinux } from '../../platform.js';
import { connectedPair } from '../../poller/helpers.js';
import { times } from '../../runtime/helpers.js';
import { cancelWaiting, FLOOD_BYTES, isPending, narrowPair, readAll } from '../helpers.js';

const flood = randomBytes(FLOOD_BYTES);

export function writing(test) {
  test('writes wait for the peer, and arrive whole and in order, in both directions at once', async (t) => {
    const pair = await narrowPair(t);
    const pieces = [flood, 'é', new Uint16Array([0x6161]), '', new DataView(flood.buffer, 5, 2), flood];
    const writes = pair.flatMap((socket) => [...pieces.map((piece) => socket.write(piece)), socket.shutdown()]);
    t.true(await isPending(Promise.any(writes)));
    t.is(pair[0].tryWrite('overtaking'), 0);
    const expected = Buffer.concat([flood, Buffer.from('éaa'), flood.subarray(5, 7), flood]);
    for (const received of await Promise.all(pair.map(readAll))) t.true(received.equals(expected));
    await Promise.all(writes);
  });

  test('sendBufferSize bounds what the kernel takes', async (t) => {
    const [[small], [large]] = [await narrowPair(t), await narrowPair(t)];
    small.setOptions({ sendBufferSize: 4096 });
    t.true(small.tryWrite(flood) < large.tryWrite(flood));
  });

  test('writes to a peer that never reads are refused past 64 MiB, and the rest fail when it resets', async (t) => {
    const [client, server] = await narrowPair(t);
    const writes = times(40, () => client.write(flood).catch(({ code }) => code));
    t.is(await writes.at(-1), 'ERR_WRITE_QUEUE_FULL');
    server.reset();
    const codes = new Set(await Promise.all(writes));
    if (isLinux) t.deepEqual(codes, new Set(['ECONNRESET', 'EPIPE', 'ERR_WRITE_QUEUE_FULL']));
    else for (const code of codes) t.regex(code, /^(ECONNRESET|EPIPE|ERR_WRITE_QUEUE_FULL)$/);
  });

  for (const end of ['close', 'shutdown']) {
    test(`every byte that tryWrite took arrives after ${end}`, async (t) => {
      const [client, server] = await narrowPair(t);
      const sent = client.tryWrite(flood);
      await client[end]();
      t.true((await readAll(server)).equals(flood.subarray(0, sent)));
    });
  }

  test('writing to a peer that has closed fails', async (t) => {
    const [client, server] = await narrowPair(t);
    server.close();
    t.regex((await t.throwsAsync(client.write(flood))).code, /^(EPIPE|ECONNRESET)$/);
  });

  test('a write that is cancelled before it starts leaves the stream whole', async (t) => {
    const [client, server] = await narrowPair(t);
    client.write(flood);
    await cancelWaiting(t, (options) => client.write('never', options));
    await cancelWaiting(t, (options) => client.shutdown(options));
    const [received] = await Promise.all([readAll(server), client.write('!'), client.shutdown()]);
    t.true(received.equals(Buffer.concat([flood, Buffer.from('!')])));
  });

  const INTERRUPTIONS = {
    'is cancelled': (t, socket) => cancelWaiting(t, (options) => socket.write(flood, options)),
    'loses its buffer'(t, socket) {
      const bytes = new Uint8Array(flood);
      const failed = t.throwsAsync(socket.write(bytes), { code: 'EINVAL' });
      structuredClone(bytes, { transfer: [bytes.buffer] });
      t.teardown(() => failed);
    },
  };
  for (const [fate, interrupt] of Object.entries(INTERRUPTIONS)) {
    test(`nothing follows a write that ${fate} when partly sent`, async (t) => {
      const [client, server] = await narrowPair(t);
      await interrupt(t, client);
      const receiving = readAll(server);
      await t.throwsAsync(client.write('later'), { code: 'EPIPE' });
      const received = await receiving;
      t.true(received.length < flood.length && received.equals(flood.subarray(0, received.length)));
    });
  }

  test("pipeTo copies everything at the destination's pace, unread bytes first, and passes the end on", async (t) => {
    const [[source, inlet], [outlet, sink]] = [await narrowPair(t), await narrowPair(t)];
    const sending = Promise.all([source.write(flood), source.shutdown()]);
    await inlet.readExact(1);
    const piping = inlet.pipeTo(outlet);
    t.true(await isPending(sending));
    t.true((await readAll(sink)).equals(flood.subarray(1)));
    t.is(await piping, flood.length - 1);
  });

  test('pipeTo can be cancelled, can leave the destination open, and fails with it', async (t) => {
    const [[source, inlet], [outlet, sink]] = [await connectedPair(t), await connectedPair(t)];
    await cancelWaiting(t, (options) => inlet.pipeTo(outlet, options));
    await Promise.all([source.write('a'), source.shutdown(), inlet.pipeTo(outlet, { end: false })]);
    await outlet.write('b');
    t.is(String(await sink.readExact(2)), 'ab');
    await sink.write('c');
    inlet.close();
    await t.throwsAsync(outlet.pipeTo(inlet), { code: 'ERR_SOCKET_CLOSED' });
  });
}
