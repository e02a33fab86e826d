import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { Channel, Runtime, sharedArray, spawnBlocking } from 'pilfer';
import { connect, listen } from 'pilfer/net';
import { times } from '../runtime/helpers.js';
import { assertLevel, measure, orHang } from './gauges.js';
import { terminateOne } from './killer.js';
import { assertNoneStartedTwice, runBatch } from './ledger.js';
import { Mix } from './mix.js';
import * as tasks from './tasks.js';

const SAMPLES = 12;
/** A shorter run is still warming up. */
const LEVEL_AFTER_MS = 60_000;

export async function mix(random, { workers = '1,2,8,32', seconds = 40 }) {
  const counts = workers.split(',').map(Number);
  const ms = (seconds * 1000) / counts.length;
  for (const count of counts) {
    const mix = await Mix.start(count);
    const samples = [];
    while (samples.length < SAMPLES) {
      await mix.run(random.fork(), ms / SAMPLES);
      samples.push(await measure());
    }
    await mix.close();
    console.log(`${count} workers:`, mix.tally);
    if (ms >= LEVEL_AFTER_MS) assertLevel(samples);
  }
}

/** Keeps batches of tasks running, and terminates a worker each time that another share of them has run. */
export async function kills(random, { workers = 2, tasks: total = 1e8, kills: killCount = 1000 }) {
  const runtime = new Runtime({ workers: Number(workers) });
  const tally = { started: 0, crashedTrees: 0, kills: 0 };
  const kill = async () => {
    for (; tally.kills < killCount; tally.kills++) {
      while (tally.started < (tally.kills * total) / killCount) await setTimeout(1);
      await orHang(
        'A kill',
        terminateOne(runtime, random, () => setTimeout(random.below(10))),
      );
    }
  };
  const work = async (random) => {
    while (tally.started < total || tally.kills < killCount) {
      await orHang('A batch', runBatch(runtime, random, tally));
    }
  };
  await Promise.all([kill(), ...times(4, () => work(random.fork()))]);
  assert.deepEqual(await orHang('close', runtime.close()), { abandoned: [] });
  assertNoneStartedTwice();
  console.log(tally);
}

/** Each runtime uses its workers, the service thread, a blocking thread, the poller and the depot. */
export async function runtimes(random, { runtimes: count = 200 }) {
  const samples = [];
  for (let made = 1; made <= count; made++) {
    await orHang('A runtime', useOnce(new Runtime({ workers: 1 + random.below(4) })));
    if (made % Math.ceil(count / SAMPLES) === 0) samples.push(await measure());
  }
  console.log(`${count} runtimes:`);
  assertLevel(samples);
}

async function useOnce(runtime) {
  await runtime.onEachWorker(tasks.whichThread);
  assert.equal(await runtime.spawn(tasks.tree, sharedArray(Int32Array, 1000), 3, 0), 1000);
  assert.equal(await spawnBlocking(tasks.echo.with({ runtime }), 7), 7);
  const channel = new Channel(2);
  await runtime.spawn(tasks.produce, channel, 2, 100_000);
  assert.equal((await tasks.consume.fn(channel)).length, 2);
  const listener = await listen({ port: 0 });
  listener.serve(tasks.echoLine.with({ runtime }));
  const [reply, socket] = await runtime.spawn(tasks.ask, await connect(listener.address), 'a\n');
  assert.equal(String(reply), 'a\n');
  socket.close();
  assert.deepEqual(await runtime.close(), { abandoned: [] });
}
