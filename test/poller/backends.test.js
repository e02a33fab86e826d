import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import ava from 'ava';
import { bindUdp, connect, listen } from 'pilfer/net';
import { backends, Poller, waitFor } from 'pilfer/poller';
import { isPosix } from '../platform.js';
import { times } from '../runtime/helpers.js';
import { connectedPair, during, temporaryPath, thread } from './helpers.js';

const dataOf = (events) => events.map(({ data }) => data);
const pending = (poller) => dataOf(poller.waitSync({ timeout: 0 }));

function openFifo(t) {
  const path = temporaryPath(t, 'fifo');
  execFileSync('mkfifo', [path]);
  return () => openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
}

for (const backend of backends()) {
  // Serial, because some block the thread and some count descriptors.
  const test = (title, body) =>
    ava.serial(`${backend}: ${title}`, (t) => {
      const poller = new Poller({ backend });
      t.teardown(() => poller.close());
      return body(t, poller);
    });

  for (const wait of ['wait', 'waitSync']) {
    test(`${wait} reports a source for as long as it is ready`, async (t, poller) => {
      const [client, server] = await connectedPair(t);
      poller.add(server, 'readable', 'mine');
      t.is(server.tryRead(), undefined);
      t.is(client.tryWrite('hi'), 2);
      const expected = [{ data: 'mine', readable: true, writable: false, hangup: false, error: false }];
      t.deepEqual(await poller[wait](), expected);
      t.deepEqual(await poller[wait](), expected);
      t.is(String(server.tryRead()), 'hi');
      t.deepEqual(await poller[wait]({ timeout: 0 }), []);
    });

    test(`${wait} lasts until its timeout, and a wake ends only one`, async (t, poller) => {
      poller.wake();
      t.deepEqual(await poller[wait](), []);
      const start = performance.now();
      t.deepEqual(await poller[wait]({ timeout: 30 }), []);
      t.true(performance.now() - start > 25);
    });

    for (const action of ['wake', 'close']) {
      test(`${action} from another thread ends ${wait}`, async (t, poller) => {
        const exited = once(thread({ action, id: poller.id }), 'exit');
        t.deepEqual(await poller[wait](), []);
        t.is(poller.closed, action === 'close');
        await exited;
      });
    }
  }

  test('modify, remove and clear change what is reported', async (t, poller) => {
    const [a, b] = await connectedPair(t);
    poller.add(a, 'readable', 'a');
    t.throws(() => poller.add(a, 'both', 'a'), { code: 'ERR_ALREADY_REGISTERED' });
    t.throws(() => poller.modify(b, 'both'), { code: 'ERR_NOT_REGISTERED' });
    t.deepEqual(pending(poller), []);
    poller.modify(a, 'writable');
    t.deepEqual(pending(poller), ['a']);
    poller.modify(a, 'both', 'changed');
    poller.add(b, 'writable', 'b');
    t.deepEqual(pending(poller).sort(), ['b', 'changed']);
    t.deepEqual([poller.remove(a), poller.remove(a)], [true, false]);
    t.deepEqual(pending(poller), ['b']);
    poller.clear();
    t.deepEqual(pending(poller), []);
  });

  test('a source that is ready both ways is one event', async (t, poller) => {
    const [client, server] = await connectedPair(t);
    await client.write('x');
    await waitFor(server, 'readable', { backend });
    poller.add(server, 'both', null);
    t.deepEqual(await poller.wait(), [{ data: null, readable: true, writable: true, hangup: false, error: false }]);
  });

  test('two pollers report the same source, and either can let it go', async (t, poller) => {
    const [client, server] = await connectedPair(t);
    const other = await during(t, new Poller({ backend }));
    for (const each of [poller, other]) each.add(server, 'readable', 'both');
    const waits = Promise.all([poller.wait(), other.wait()]);
    await client.write('a');
    t.deepEqual((await waits).map(dataOf), [['both'], ['both']]);
    t.is(String(server.tryRead()), 'a');
    t.deepEqual(pending(poller), []);
    poller.close();
    await client.write('b');
    t.deepEqual(dataOf(await other.wait()), ['both']);
    t.is(String(server.tryRead()), 'b');
  });

  test('a source that is removed and then closed hides no other', async (t, poller) => {
    const [gone, kept] = await connectedPair(t);
    poller.add(gone, 'readable', 'gone');
    poller.add(kept, 'writable', 'kept');
    t.deepEqual(pending(poller), ['kept']);
    poller.remove(gone);
    gone.close();
    t.deepEqual(pending(poller), ['kept']);
  });

  test("a source that is closed before any wait leaves nothing to its descriptor's next user", async (t, poller) => {
    const first = await bindUdp({ port: 0 });
    poller.add(first, 'writable', 'first');
    first.close();
    poller.add(await during(t, bindUdp({ port: 0 })), 'readable', 'second');
    t.deepEqual(pending(poller), []);
  });

  test('a wait in progress sees a source added later', async (t, poller) => {
    const listener = await listen({ port: 0 });
    const waiting = poller.wait();
    await sleep(10);
    poller.add(listener, 'readable', 'listener');
    t.is(listener.tryAccept(), undefined);
    const client = await connect(listener.address);
    t.deepEqual(dataOf(await waiting), ['listener']);
    for (const resource of [listener.tryAccept(), client, listener]) resource.close();
  });

  test('a full socket is not writable until its peer reads', async (t, poller) => {
    const [client, server] = await connectedPair(t);
    client.setOptions({ sendBufferSize: 4096 });
    poller.add(client, 'writable', 'client');
    let sent = 0;
    while ((await poller.wait({ timeout: 100 })).length > 0) sent += client.tryWrite(Buffer.alloc(1 << 20));
    await server.readExact(sent);
    t.deepEqual(dataOf(await poller.wait()), ['client']);
  });

  test('a single byte waits for room in a full socket', async (t, poller) => {
    const [client, server] = await connectedPair(t, { port: 0 }, { sendBufferSize: 4096, receiveBufferSize: 4096 });
    let sent = 0;
    while (client.tryWrite('x') === 1) sent++;
    poller.add(client, 'writable', 'client');
    const [events] = await Promise.all([poller.wait(), server.readExact(sent)]);
    t.deepEqual(dataOf(events), ['client']);
    await client.write('y');
    t.is(String(await server.read()), 'y');
  });

  test('bytes that came before the end are read before it', async (t, poller) => {
    const [client, server] = await connectedPair(t);
    poller.add(server, 'readable', null);
    await Promise.all([client.write('last'), client.shutdown()]);
    t.true((await poller.wait())[0].readable);
    t.is(String(server.tryRead()), 'last');
    t.true((await poller.wait())[0].readable);
    t.is(server.tryRead(), null);
  });

  test('a hang-up and a reset are reported', async (t, poller) => {
    const [client, server] = await connectedPair(t);
    poller.add(server, 'readable', null);
    await client.shutdown();
    t.like((await poller.wait())[0], { readable: true, hangup: backend !== 'select', error: false });
    t.is(server.tryRead(), null);
    poller.clear();
    const [peer, victim] = await connectedPair(t);
    poller.add(victim, 'readable', null);
    peer.reset();
    t.like((await poller.wait())[0], { readable: true, error: backend !== 'select' });
    t.throws(() => victim.tryRead(), { code: 'ECONNRESET' });
  });

  test("a closed socket leaves the poller, and its descriptor's next user is not reported", async (t, poller) => {
    const [client, server] = await connectedPair(t);
    poller.add(server, 'readable', 'old');
    const waiting = poller.wait({ timeout: 60 });
    await sleep(10);
    server.close();
    t.is(await client.read(), null);
    for (const socket of await connectedPair(t)) socket.tryWrite('x');
    t.deepEqual(await waiting, []);
    t.false(poller.remove(server));
  });

  test('when more are ready than a batch holds, none is starved', async (t, poller) => {
    const sockets = await Promise.all(times(300, () => bindUdp({ port: 0 })));
    for (const socket of sockets) poller.add(socket, 'writable', socket);
    t.is(new Set([...pending(poller), ...pending(poller)]).size, sockets.length);
    for (const socket of sockets) socket.close();
  });

  if (isPosix) {
    test('a descriptor is watched, and left open', async (t, poller) => {
      const fd = openFifo(t)();
      poller.add(fd, 'readable', 'fifo');
      t.deepEqual(pending(poller), []);
      writeSync(fd, 'x');
      t.deepEqual(dataOf(await poller.wait()), ['fifo']);
      poller.close();
      closeSync(fd);
      t.throws(() => new Poller({ backend }).add(2 ** 30, 'readable', null), { code: 'EBADF' });
    });

    test('a high descriptor works, or is refused clearly', (t, poller) => {
      const open = openFifo(t);
      const fds = [open()];
      while (fds.at(-1) < 1024) fds.push(open());
      const add = () => poller.add(fds.at(-1), 'writable', 'high');
      if (backend === 'select') t.throws(add, { code: 'ERR_DESCRIPTOR_LIMIT', message: /1024/ });
      else add();
      t.deepEqual(pending(poller), backend === 'select' ? [] : ['high']);
      poller.clear();
      for (const fd of fds) closeSync(fd);
    });
  }

  test('a signal cancels one wait, and close ends the rest for good', async (t, poller) => {
    const others = [poller.wait(), poller.wait()];
    await t.throwsAsync(poller.wait({ signal: AbortSignal.timeout(5) }), { any: true, name: 'TimeoutError' });
    poller.close();
    t.deepEqual(await Promise.all(others), [[], []]);
    await t.throwsAsync(poller.wait(), { code: 'ERR_POLLER_CLOSED' });
    t.throws(() => poller.waitSync(), { code: 'ERR_POLLER_CLOSED' });
  });

  test('waitFor waits on a single source', async (t) => {
    const [client, server] = await connectedPair(t);
    t.is(await waitFor(server, 'readable', { backend, timeout: 5 }), null);
    const waiting = waitFor(server, 'readable', { backend });
    await client.write('x');
    t.deepEqual(await waiting, { readable: true, writable: false, hangup: false, error: false });
    const doomed = waitFor(client, 'readable', { backend });
    client.close();
    await t.throwsAsync(doomed, { code: 'ERR_SOCKET_CLOSED' });
  });
}

ava('bad arguments are refused by name', async (t) => {
  t.throws(() => new Poller({ backend: 'carrier-pigeon' }), {
    code: 'ERR_INVALID_ARG_VALUE',
    message: new RegExp(`'${backends()[0]}'`),
  });
  const poller = new Poller();
  t.throws(() => poller.add({}, 'readable'), { code: 'ERR_INVALID_ARG_TYPE', message: /source/ });
  if (!isPosix) t.throws(() => poller.add(0, 'readable'), { code: 'ENOTSUP' });
  t.throws(() => poller.add(0, 'read'), { code: 'ERR_INVALID_ARG_VALUE', message: /interest/ });
  await t.throwsAsync(poller.wait({ timeout: -1 }), { code: 'ERR_OUT_OF_RANGE', message: /timeout/ });
  t.throws(() => Poller.from(poller.id).clear(), { code: 'ERR_POLLER_NOT_OWNED' });
  poller.close();
});
