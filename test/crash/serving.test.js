import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { connect, listen } from 'pilfer/net';
import { Global } from '../../dist/runtime/arena.js';
import { armOnce } from '../../dist/runtime/net/shared-poller.js';
import { Phase } from '../../dist/scheduler/task-table.js';
import { ask, served } from '../net/helpers.js';
import { countLines } from '../net/tasks.js';
import { during } from '../poller/helpers.js';
import { arrive, counter, countOf } from '../runtime/fixtures/rendezvous.js';
import { echo, exit } from '../runtime/fixtures/tasks.js';
import { node, runtimeFor } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

const execArgv = ['--import', new URL('replaceable-addon.js', import.meta.url).href];
const greeter = tasks.answer.bind({ text: 'Hello' });

for (const [kind, task, reply] of [
  ['plain', countLines, /^\d a$/],
  ['bound', greeter, /^Hello a$/],
]) {
  test(`onError hears of a ${kind} task's crash, and of later failures of what its worker handed off`, async (t) => {
    const [runtime, listener] = [runtimeFor(t, 1), await during(t, listen({ port: 0 }))];
    let onError;
    listener.serve(task.with({ runtime }), { onError: (error) => onError(error) });
    const [first, second] = [await during(t, connect(listener.address)), await during(t, connect(listener.address))];
    for (const client of [first, second]) t.regex(await ask(client, 'a'), reply);
    const failureAfter = (client, line) =>
      new Promise((resolve) => {
        onError = resolve;
        client.write(line);
      });
    t.is((await failureAfter(first, 'exit\n')).code, 'ERR_WORKER_CRASHED');
    t.is((await failureAfter(second, 'fail\n')).message, 'As asked');
    t.regex(await ask(await during(t, connect(listener.address)), 'a'), reply);
    t.deepEqual(await runtime.close(), { abandoned: [] });
  });
}

for (const name of ['collect', 'accept', 'release', 'adopt', 'arm']) {
  for (const when of name === 'collect' ? ['after'] : ['before', 'after']) {
    test(`a worker that dies just ${when} the addon's ${name} strands no connection and stops no server`, async (t) => {
      const { runtime, dial } = await served(t, countLines, { workers: 1, execArgv });
      const idle = await dial();
      await ask(idle, 'a');
      const calls = counter();
      await runtime.onEachWorker(tasks.exitAtNativeCall, name, when, calls);
      // Each is answered or closed.
      const settle = (client) => ask(client, 'b').catch(({ code }) => t.regex(code, /ECONNRESET|EPIPE/));
      await settle(idle);
      await settle(await dial());
      t.true(countOf(calls) > 0);
      t.is(await ask(await dial(), 'c'), '1 c');
      t.deepEqual(await runtime.close(), { abandoned: [] });
    });
  }
}

test('an event that a dead worker had acted on does not start the next task in the same record', async (t) => {
  const [runtime, listener, gate] = [runtimeFor(t, 2), await during(t, listen({ port: 0 })), counter()];
  const backend = runtime.start();
  const { member, arena } = backend.spawner;
  const poller = backend.poller();
  await runtime.onEachWorker(tasks.exitAfterQueueing, counter(), gate);
  const records = [];
  const hold = (arm) => backend.spawnHeld(echo, [], (record) => records.push(record) && arm?.(record));
  const first = hold((record) => armOnce(poller, listener.endpoint.handle, record));
  await during(t, connect(listener.address));
  await first;
  const second = hold();
  t.is(records[1], records[0]);

  arrive(gate);
  while (arena.memory.load(arena.global(Global.Deaths)) === 0) await setTimeout(1);
  t.is(member.table.phase(records[1]), Phase.Waiting);
  member.release(records[1]);
  await second;
});

test("a death at any write of a task's mark leaves the whole mark or none", (t) => {
  const { payloads, member } = runtimeFor(t, 1).start().spawner;
  const [record, origin] = [member.pool.allocate(), 2 ** 40 + 7];
  const marks = [0, 1, 2, 3].map((writes) => {
    payloads.writeIntegers(record, [1, 2, 3]);
    payloads.readArguments(record);
    const dying = { set: (...args) => writes-- > 0 && member.memory.set(...args) };
    Object.create(payloads, { memory: { value: dying } }).mark(origin);
    return payloads.markOn(record);
  });
  member.pool.release(record);
  t.deepEqual(marks, [undefined, undefined, undefined, origin]);
});

test('a server outlasts many deaths, and the runtime still closes', async (t) => {
  const { runtime, dial } = await served(t, greeter, { workers: 2 });
  for (let round = 0; round < 5; round++) {
    await t.throwsAsync(runtime.spawn(exit));
    t.is(await ask(await dial(), 'a'), 'Hello a');
  }
  t.deepEqual(await runtime.close(), { abandoned: [] });
});

test("a connection's failure is printed once the worker that had its onError has died", async (t) => {
  const { status, stderr } = await node(fileURLToPath(new URL('outlives-on-error.js', import.meta.url)));
  t.is(status, 0);
  t.regex(stderr, /could not serve a connection: Error: As asked/);
});
