import { randomBytes } from 'node:crypto';
import { connect, listen } from 'pilfer/net';
import { isPosix } from '../../platform.js';
import { during, openDescriptors, temporaryPath } from '../../poller/helpers.js';
import { arrive, counter } from '../../runtime/fixtures/rendezvous.js';
import { flood } from '../../runtime/fixtures/tasks.js';
import { runtimeFor, tasksIn, times } from '../../runtime/helpers.js';
import { ask, FLOOD_BYTES, readAll, served } from '../helpers.js';
import {
  answerOrBlock,
  countLines,
  dialThenWait,
  echo,
  echoBytewise,
  passOn,
  serveEcho,
  writeUnawaited,
} from '../tasks.js';

export function serving(test, poller) {
  test('a served task echoes more than the kernel buffers, and its end closes the socket', async (t) => {
    const address = isPosix ? { path: temporaryPath(t, 'socket') } : { port: 0 };
    const { dial } = await served(t, echo, { poller, address });
    const [client, bytes] = [await dial(), randomBytes(FLOOD_BYTES)];
    const [echoed] = await Promise.all([readAll(client), client.write(bytes), client.shutdown()]);
    t.true(echoed.equals(bytes));
  });

  test("a served task's unawaited write is finished before its socket is closed or handed off", async (t) => {
    const runtime = runtimeFor(t, 1, { poller });
    for (const next of [null, echo]) {
      const listener = await during(t, listen({ port: 0 }));
      listener.serve(writeUnawaited.bind(FLOOD_BYTES, next).with({ runtime }));
      const client = await during(t, connect(listener.address));
      await client.readExact(FLOOD_BYTES);
      if (next === null) t.is(await client.read(), null);
      else t.is(await ask(client, 'next'), 'next');
    }
  });

  test("closing the runtime waits for a served task's unawaited write", async (t) => {
    for (const next of [null, echo]) {
      const { runtime, dial } = await served(t, writeUnawaited.bind(FLOOD_BYTES, next), { poller, workers: 1 });
      const client = await dial();
      await client.readExact(1);
      const [rest] = await Promise.all([readAll(client), runtime.close()]);
      t.is(rest.length, FLOOD_BYTES - 1);
    }
  });

  test('a socket that a cancelled task returns is closed', async (t) => {
    const [listener, controller, gate] = [await during(t, listen({ port: 0 })), new AbortController(), counter()];
    const task = dialThenWait.with({ signal: controller.signal });
    const cancelled = runtimeFor(t, 1, { poller }).spawn(task, listener.address, gate);
    const peer = await during(t, listener.accept());
    await peer.readExact(1);
    controller.abort(new Error('unwanted'));
    arrive(gate);
    await t.throwsAsync(cancelled, { message: 'unwanted' });
    t.is(await peer.read(), null);
  });

  test('a served socket that has moved outlives its task, and its listener', async (t) => {
    const { listener, dial } = await served(t, passOn.bind(echo), { poller, workers: 1 });
    const client = await dial();
    t.is(await ask(client, 'a'), 'a');
    t.throws(() => listener.serve(echo), { code: 'ERR_ALREADY_SERVING' });
    await t.throwsAsync(listener.accept(), { code: 'ERR_ALREADY_SERVING' });
    listener.close();
    await t.throwsAsync(dial(), { code: 'ECONNREFUSED' });
    t.is(await ask(client, 'b'), 'b');
  });

  test('a connection is handed off with its unread bytes, until the runtime closes it and the listener', async (t) => {
    const { runtime, dial } = await served(t, countLines, { poller });
    const client = await dial();
    await client.write('a\nb\n');
    t.is(String(await client.readExact(8)), '1 a\n2 b\n');
    t.is(await ask(client, 'c'), '3 c');
    t.deepEqual(await runtime.close(), { abandoned: [] });
    t.is(await client.read(), null);
    await t.throwsAsync(dial(), { code: 'ECONNREFUSED' });
  });

  test('a task can listen and serve, until the runtime closes', async (t) => {
    const runtime = runtimeFor(t, 1, { poller });
    const address = await runtime.spawn(serveEcho);
    const client = await connect(address);
    t.is(await ask(client, 'a'), 'a');
    client.close();
    t.deepEqual(await runtime.close(), { abandoned: [] });
    await t.throwsAsync(connect(address), { code: 'ECONNREFUSED' });
  });

  for (const [line, mishap] of [
    ['fail', "a handed-off task's failure, which reaches onError,"],
    ['exit', "a worker's death"],
  ]) {
    test(`${mishap} closes only the connection being served`, async (t) => {
      const { failure, dial } = await served(t, countLines, { poller, workers: 1 });
      const [bystander, client] = [await dial(), await dial()];
      for (const socket of [bystander, client]) t.is(await ask(socket, 'a'), '1 a');
      await client.write(`${line}\n`);
      t.is(await client.read(), null);
      if (line === 'fail') t.like(await failure, { message: 'As asked', code: 'ASKED' });
      t.is(await ask(bystander, 'b'), '2 b');
      t.is(await ask(await dial(), 'c'), '1 c');
    });
  }

  test('a module that serves as a worker imports it is refused', async (t) => {
    const refusal = runtimeFor(t, 1, { poller }).spawn(tasksIn('serves-on-import.js').default);
    t.is(await refusal, 'ERR_SPAWN_DURING_IMPORT');
  });

  test('a connection whose task cannot be loaded is reported and closed', async (t) => {
    const { failure, dial } = await served(t, tasksIn('throws-on-import.js').default, { poller, workers: 1 });
    const client = await dial();
    t.true((await failure) instanceof Error);
    t.is(await client.read(), null);
  });

  for (const workers of [2, 5]) {
    test(`handed-off connections and new ones are served while all but one of ${workers} workers are stuck`, async (t) => {
      const release = counter();
      const { runtime, dial } = await served(t, answerOrBlock.bind(release), { poller, workers });
      await runtime.ready();
      const [client, ...blockers] = await Promise.all(times(workers, dial));
      for (const socket of [client, ...blockers]) await ask(socket, 'hello');
      const stuck = [];
      for (const blocker of blockers) {
        stuck.push(await ask(blocker, 'block'));
        for (const socket of [client, client, await dial()]) t.false(stuck.includes(await ask(socket, 'again')));
      }
      arrive(release);
    });
  }

  test('a worker that never runs out of tasks still serves connections', async (t) => {
    const { runtime, dial } = await served(t, countLines, { poller, workers: 1 });
    const answered = counter();
    const flooding = runtime.spawn(flood, answered, 1);
    const client = await dial();
    t.deepEqual([await ask(client, 'a'), await ask(client, 'b')], ['1 a', '2 b']);
    arrive(answered);
    await flooding;
  });

  test('no byte reaches the wrong connection while sockets move, close and have their descriptors reused', async (t) => {
    const { runtime, listener } = await served(t, echoBytewise, { poller, workers: 3 });
    const converse = async (_, lane) => {
      for (let round = 0; round < 15; round++) {
        const [client, line] = [await connect(listener.address), `${lane}:${round}:${lane * round}\n`];
        await client.write(line);
        if (round % 3 === 0) await client.read();
        else t.is(String(await readAll(client)), line);
        client.reset();
      }
    };
    await Promise.all(Array.from({ length: 8 }, converse));
    t.deepEqual(await runtime.close(), { abandoned: [] });
  });

  if (isPosix) {
    test('a closed runtime that has served leaves no descriptor open', async (t) => {
      const before = openDescriptors();
      const { runtime, dial } = await served(t, countLines, { poller });
      const clients = await Promise.all(times(20, dial));
      await Promise.all(clients.map((client) => ask(client, 'a')));
      await runtime.close();
      for (const client of clients) client.close();
      t.true(openDescriptors() <= before, `${openDescriptors()} are open, against ${before}`);
    });
  }
}
