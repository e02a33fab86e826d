import { bindUdp } from 'pilfer/net';
import { isLinux, isWine } from '../../platform.js';
import { during } from '../../poller/helpers.js';
import { cancelWaiting } from '../helpers.js';

const boundPair = (t, host) =>
  Promise.all([0, 1].map(() => during(t, bindUdp({ host, port: 0, ttl: 3, sendBufferSize: 2 ** 16 }))));

export function datagrams(test) {
  for (const host of ['127.0.0.1', '::1']) {
    test(`datagrams on ${host} keep their bounds, and carry their sender's address`, async (t) => {
      const [a, b] = await boundPair(t, host);
      const sent = [Buffer.from('hello'), Buffer.alloc(0), Buffer.alloc(60_000, 7)];
      const arriving = Promise.all(sent.map(() => b.recvFrom()));
      for (const data of sent) await a.sendTo(data, b.address);
      const expected = sent.map((data) => ({ data, address: { host, port: a.address.port } }));
      t.deepEqual(await arriving, expected);
      t.like(await t.throwsAsync(a.sendTo(Buffer.alloc(70_000), b.address)), { code: 'EMSGSIZE', syscall: 'sendto' });
    });
  }

  if (isLinux || isWine) {
    test("sending to the loopback network's broadcast address needs the broadcast option", async (t) => {
      const [plain] = await boundPair(t);
      const allowed = await during(t, bindUdp({ port: 0, broadcast: true }));
      const everyone = { host: '127.255.255.255', port: plain.address.port };
      await t.throwsAsync(plain.sendTo('all', everyone), { code: 'EACCES' });
      await t.notThrowsAsync(allowed.sendTo('all', everyone));
    });
  }

  test('a datagram that nobody takes fails no later receive', async (t) => {
    const [[a, b], [closed]] = [await boundPair(t), await boundPair(t)];
    closed.close();
    const arriving = a.recvFrom();
    await a.sendTo('lost', closed.address);
    await b.sendTo('found', a.address);
    t.is(String((await arriving).data), 'found');
  });

  test('a cancelled recvFrom loses no datagram, and sendTo resolves a name', async (t) => {
    const [a, b] = await boundPair(t);
    await cancelWaiting(t, (options) => b.recvFrom(options));
    t.is(b.tryRecvFrom(), undefined);
    await a.sendTo('named', { host: 'localhost', port: b.address.port });
    t.is(String((await b.recvFrom()).data), 'named');
    t.true(b.trySendTo('back', a.address));
    t.is(String((await a.recvFrom()).data), 'back');
  });
}
