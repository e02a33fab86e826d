/** Each makes its choices with `random`, uses the runtime in one way, and throws unless the result is right. */

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { Channel, Runtime, scope, sharedArray, spawnBlocking, stream, transfer } from 'pilfer';
import { connect } from 'pilfer/net';
import { times } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

let tickets = 0;

const messages = (count, bytes) => times(count, (index) => tasks.messageOf(index, bytes));

/** Unlike `Promise.all`, it leaves nothing running. */
async function all(promises) {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

async function assertRejects(promise, isExpected) {
  await promise.then(
    () => assert.fail('It should have rejected'),
    (error) => isExpected(error) || Promise.reject(error),
  );
}

async function nestedSpawns({ runtime }, random) {
  const starts = sharedArray(Int32Array, 1 + random.size(11));
  const priority = random.pick(['high', 'normal', 'normal', 'low']);
  try {
    assert.equal(await runtime.spawn(tasks.tree.with({ priority }), starts, 1 + random.below(8), 0), starts.length);
    assert.ok(!starts.includes(0), 'A task was lost');
  } finally {
    assert.ok(Math.max(...starts) <= 1, 'A task started twice');
  }
}

async function payload({ runtime }, random) {
  const [size, byte] = [random.size(22), random.below(256)];
  const make = random.pick([
    () => Buffer.alloc(size, byte),
    () => String.fromCharCode(byte * 7).repeat(size >> 1),
    () => times(size >> 8, (id) => ({ id, byte, tags: new Set([id]) })),
  ]);
  const echo = random.pick([tasks.echo, tasks.echo.with({ key: byte })]);
  assert.deepEqual(await runtime.spawn(echo, make()), make());
  const moved = await runtime.spawn(tasks.moveBack, transfer(new Uint8Array(size).fill(byte)));
  assert.deepEqual(moved, new Uint8Array(size).fill(byte));
}

async function abort({ runtime }, random) {
  const [depth, ms] = [random.below(4), random.below(5)];
  const endless = tasks.untilCancelled.with({ runtime });
  const ended = random.pick([
    () => scope((s) => s.spawn(endless, depth), { signal: AbortSignal.timeout(ms) }),
    () => runtime.spawn(endless.with({ timeout: ms }), depth),
  ])();
  await assertRejects(ended, ({ name }) => name === 'TimeoutError');
}

async function channels({ runtime }, random) {
  const [capacity, count, bytes] = [1 + random.size(6), random.size(8), random.size(15)];
  const received = await random.pick([
    () => runtime.spawn(tasks.pipeline, capacity, count, bytes),
    () => tasks.consume.fn(stream(tasks.generate.with({ runtime }), count, bytes)),
    () =>
      scope((s) => {
        const channel = new Channel(capacity);
        s.spawn(tasks.produce.with({ runtime }), channel, count, bytes);
        return s.spawn(tasks.consume.with({ runtime }), channel);
      }),
  ])();
  assert.deepEqual(received, messages(count, bytes));
}

/** The locks last for the whole run, so one that a death left held would hang it. */
async function locks(world, random) {
  const { primitive, turn } = random.pick(world.locks);
  await all(times(3, () => world.runtime.spawn(tasks.contend, primitive, turn, ++tickets, random.size(4))));
}

async function strands(world, random) {
  const { runtime, strand } = world;
  const enter = random.pick([
    tasks.enterStrand.bind(strand.primitive),
    tasks.beAlone.with({ strand: strand.primitive }),
  ]);
  await all(times(3, () => runtime.spawn(enter, strand.turn, ++tickets)));
}

async function sockets({ runtime, listener }, random) {
  let socket = await connect(listener.address);
  try {
    for (let left = 1 + random.below(4); left > 0; left--) {
      const line = `${random.below(1e9)}${'x'.repeat(random.size(14))}\n`;
      let reply;
      [reply, socket] = await (random.below(2) ? runtime.spawn(tasks.ask, socket, line) : tasks.ask.fn(socket, line));
      if (reply === null || socket.closed) throw Object.assign(new Error('One end has gone'), { code: 'ECONNRESET' });
      assert.equal(String(reply), line);
    }
  } finally {
    socket.close();
  }
}

async function requests({ server }, random) {
  const agent = new Agent({ keepAlive: true });
  try {
    for (let left = 1 + random.below(4); left > 0; left--) {
      const body = Buffer.alloc(random.size(17), random.below(256));
      const sent = request({ ...server.address, agent, method: 'POST' }).end(body);
      // A connection that breaks after the headers fails the response too.
      const [response] = await once(
        sent.on('error', () => {}),
        'response',
      );
      assert.deepEqual(await buffer(response), body);
    }
  } finally {
    agent.destroy();
  }
}

async function blocking({ runtime }, random) {
  const value = random.below(1000);
  assert.equal(await spawnBlocking(tasks.echo.with({ runtime }), value), value);
  await assertRejects(spawnBlocking(tasks.spin.with({ runtime, timeout: 5 })), ({ name }) => name === 'TimeoutError');
}

/** Another runtime contends for the same locks, and is closed in the middle of that. */
async function close(world, random) {
  const runtime = new Runtime({ workers: 1 + random.below(2) });
  await runtime.onEachWorker(tasks.whichThread);
  const work = [nestedSpawns, payload, locks].map((operation) => operation({ ...world, runtime }, random.fork()));
  const settled = Promise.allSettled(work);
  await setTimeout(random.below(5));
  await world.disturb(() => runtime.close(random.pick([{}, { timeout: 0 }])));
  for (const { reason } of await settled) if (reason && reason.code !== 'ERR_RUNTIME_CLOSED') throw reason;
}

const COMMON = [nestedSpawns, payload, abort, channels, locks, strands, sockets, requests];
/** Those that start a thread are rare, or there would be time for little else. */
export const OPERATIONS = [...times(60, () => COMMON).flat(), blocking, close];
