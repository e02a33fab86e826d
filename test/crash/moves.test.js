import { fileURLToPath } from 'node:url';
import test from 'ava';
import { Channel, Strand } from 'pilfer';
import { connect, listen } from 'pilfer/net';
import { during } from '../poller/helpers.js';
import { arrive, counter } from '../runtime/fixtures/rendezvous.js';
import { echo, exit } from '../runtime/fixtures/tasks.js';
import { node, printed, runtimeFor } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

const execArgv = ['--import', new URL('replaceable-addon.js', import.meta.url).href];
const CRASHED = { code: 'ERR_WORKER_CRASHED' };

async function connected(t) {
  const listener = await during(t, listen({ port: 0 }));
  return Promise.all([during(t, connect(listener.address)), listener.accept()]);
}

/** Its worker dies just `when` it first calls the addon's `name`. */
async function doomed(t, when, name = 'release') {
  const runtime = runtimeFor(t, 1, { execArgv });
  await runtime.onEachWorker(tasks.exitAtNativeCall, name, when, counter());
  return runtime;
}

test("a socket that was on its way to a dead worker's child is closed", async (t) => {
  const [client, socket] = await connected(t);
  await t.throwsAsync(runtimeFor(t, 1).spawn(tasks.spawnThenExit, echo, socket), CRASHED);
  t.is(await client.read(), null);
});

test("a socket is closed if the dead worker's child was still waiting for its strand", async (t) => {
  const [client, socket] = await connected(t);
  await t.throwsAsync(runtimeFor(t, 1).spawn(tasks.spawnInStrandThenExit, new Strand(), echo, socket), CRASHED);
  t.is(await client.read(), null);
});

for (const when of ['before', 'after']) {
  test(`a worker that dies just ${when} it lets go of an argument strands no socket`, async (t) => {
    const [[client, socket], runtime] = await Promise.all([connected(t), doomed(t, when)]);
    await t.throwsAsync(runtime.spawn(tasks.spawnThenExit, echo, socket), CRASHED);
    t.is(await client.read(), null);
  });

  test(`a worker that dies just ${when} it lets go of a result strands no socket`, async (t) => {
    const [[client, socket], runtime] = await Promise.all([connected(t), doomed(t, when)]);
    const returned = await runtime.spawn(echo, socket);
    if (when === 'after') t.false(returned.closed);
    returned.close();
    t.is(await client.read(), null);
  });
}

test('a socket is closed if its receiver dies as it takes it from a channel', async (t) => {
  const [[client, socket], runtime] = await Promise.all([connected(t), doomed(t, 'before', 'adopt')]);
  const channel = new Channel(1);
  await channel.send(socket);
  await t.throwsAsync(runtime.spawn(tasks.receive, channel), CRASHED);
  t.is(await client.read(), null);
});

for (const [starts, stage] of ['has not started', 'is running'].entries()) {
  test(`a socket is closed if its worker dies while its blocking task ${stage}`, async (t) => {
    const [[client, socket], gate] = [await connected(t), counter()];
    await t.throwsAsync(runtimeFor(t, 1).spawn(tasks.spawnBlockingThenExit, starts, counter(), gate, socket), CRASHED);
    arrive(gate);
    t.is(await client.read(), null);
  });
}

test("a socket is closed if its worker dies as it takes it from a blocking task's result", async (t) => {
  const [client, socket] = await connected(t);
  await t.throwsAsync(runtimeFor(t, 1, { execArgv }).spawn(tasks.exitAtBlockingResult, echo, socket), CRASHED);
  t.is(await client.read(), null);
});

test('a socket that a worker took from a channel and passed on outlives that worker', async (t) => {
  const [[client, socket], runtime, channel] = [await connected(t), runtimeFor(t, 1), new Channel(1)];
  await channel.send(socket);
  const taken = await during(t, runtime.spawn(tasks.receive, channel));
  await t.throwsAsync(runtime.spawn(exit), CRASHED);
  await runtime.spawn(echo, 0);
  await taken.write('a');
  t.is(String(await client.read()), 'a');
});

test('a socket that is left in a channel is closed once no thread has the channel', async (t) => {
  t.deepEqual(await node('--expose-gc', fileURLToPath(new URL('drops-a-socket.js', import.meta.url))), printed('null'));
});
