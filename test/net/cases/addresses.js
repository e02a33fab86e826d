import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { bindUdp, connect, listen } from 'pilfer/net';
import { isLinux, isPosix, isWindows } from '../../platform.js';
import { connectedPair, during, openDescriptors, temporaryPath } from '../../poller/helpers.js';
import { cancelWaiting, readAll } from '../helpers.js';

const FAMILIES = {
  IPv4: () => ({ port: 0 }),
  IPv6: () => ({ host: '::1', port: 0 }),
  ...(isPosix && { Unix: (t) => ({ path: temporaryPath(t, 'socket') }) }),
  ...(isLinux && { 'abstract Unix': () => ({ path: `\0pilfer-${process.pid}` }) }),
};
const OPTIONS = { noDelay: false, keepAlive: 1500, ttl: 9, sendBufferSize: 8192, receiveBufferSize: 8192 };

export function addresses(test) {
  for (const [family, addressFor] of Object.entries(FAMILIES)) {
    test(`${family}: a connection takes every option, and still answers after a half-close`, async (t) => {
      const [client, server] = await connectedPair(t, addressFor(t), OPTIONS);
      server.setOptions({ ...OPTIONS, keepAlive: 0 });
      t.deepEqual([client.remoteAddress, client.localAddress], [server.localAddress, server.remoteAddress]);
      const [question] = await Promise.all([readAll(server), client.write('why'), client.shutdown()]);
      await t.throwsAsync(client.write('more'), { code: 'EPIPE' });
      const [answer] = await Promise.all([readAll(client), server.write(`${question} not`), server.shutdown()]);
      t.is(String(answer), 'why not');
    });

    test(`${family}: an address is in use until its listener closes, and then refuses connections`, async (t) => {
      const listener = await listen(addressFor(t));
      const { address } = listener;
      const before = isPosix && openDescriptors();
      t.like(await t.throwsAsync(listen(address)), { code: 'EADDRINUSE', syscall: 'listen' });
      (await connect(address)).close();
      listener.close();
      const code = family === 'Unix' ? 'ENOENT' : 'ECONNREFUSED';
      t.like(await t.throwsAsync(connect(address)), {
        code,
        syscall: 'connect',
        address: address.host ?? address.path,
      });
      if (isPosix) t.is(openDescriptors(), before - 1);
    });
  }

  for (const [open, wait] of [
    [listen, 'accept'],
    [bindUdp, 'recvFrom'],
  ]) {
    test(`closing frees the port at once, even while ${wait} waits`, async (t) => {
      let resource = await open({ port: 0 });
      for (let round = 0; round < 30; round++) {
        const refused = t.throwsAsync(resource[wait](), { code: 'ERR_SOCKET_CLOSED' });
        // Lets poll and select enter their blocking call.
        await sleep(1);
        resource.close();
        resource = await open(resource.address);
        await refused;
      }
      resource.close();
    });

    if (isPosix) {
      test(`reusePort lets two calls of ${open.name} share a port`, async (t) => {
        const { address } = await during(t, open({ port: 0, reusePort: true }));
        t.deepEqual((await during(t, open(address, { reusePort: true }))).address, address);
      });
    }
  }

  test('a listener defaults to 127.0.0.1, and a name reaches it', async (t) => {
    const { address } = await during(t, listen({ port: 0 }));
    const client = await during(t, connect({ host: 'localhost', port: address.port }));
    t.deepEqual(client.remoteAddress, { host: '127.0.0.1', port: address.port });
  });

  test('the unspecified address reaches this machine', async (t) => {
    const { address } = await during(t, listen({ port: 0 }));
    t.deepEqual((await during(t, connect({ ...address, host: '0.0.0.0' }))).remoteAddress, address);
  });

  if (isWindows) {
    test('what Windows lacks is refused', async (t) => {
      await t.throwsAsync(listen({ path: temporaryPath(t, 'socket') }), { code: 'ENOTSUP' });
      await t.throwsAsync(listen({ port: 0, reusePort: true }), { code: 'ENOTSUP' });
      await during(t, listen({ port: 0, reusePort: false }));
    });
  }

  test('an IPv6 listener serves IPv4 unless it is ipv6Only', async (t) => {
    const mapped = { host: '::ffff:127.0.0.1', port: 0 };
    const { address } = await during(t, listen(mapped));
    await during(t, connect({ port: address.port }));
    t.regex((await t.throwsAsync(listen(mapped, { ipv6Only: true }))).code, /^(EINVAL|EADDRNOTAVAIL)$/);
  });

  if (isPosix) {
    test("a Unix listener's file lasts until it closes, and its full backlog is an error", async (t) => {
      const path = temporaryPath(t, 'socket');
      const listener = await listen({ path, backlog: 1 });
      const dial = () => during(t, connect({ path }));
      await t.throwsAsync(dial().then(dial).then(dial), { code: isLinux ? 'EAGAIN' : 'ECONNREFUSED' });
      t.true(existsSync(path));
      listener.close();
      t.false(existsSync(path));
      await t.throwsAsync(listen({ path: path.padEnd(200, 'x') }), { code: 'ENAMETOOLONG' });
    });
  }

  test('a cancelled accept loses no connection, and closing ends a loop over the listener', async (t) => {
    const listener = await listen({ port: 0 });
    await cancelWaiting(t, (options) => listener.accept(options));
    const client = await during(t, connect(listener.address));
    for await (const socket of listener) {
      t.deepEqual(socket.remoteAddress, client.localAddress);
      socket.close();
      setImmediate(() => listener.close());
    }
  });

  // Linux leaves a connection to a full backlog pending.
  if (isLinux) {
    test('a cancelled connect leaves nothing open', async (t) => {
      const { address } = await during(t, listen({ port: 0, backlog: 1 }));
      for (let queued = 0; queued < 2; queued++) await during(t, connect(address));
      const before = openDescriptors();
      await cancelWaiting(t, (options) => connect(address, options));
      t.is(openDescriptors(), before);
    });
  }
}
