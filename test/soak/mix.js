import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { Mutex, Runtime, Semaphore, Strand, sharedArray } from 'pilfer';
import { serve } from 'pilfer/http';
import { listen } from 'pilfer/net';
import { times } from '../runtime/helpers.js';
import { orHang } from './gauges.js';
import { terminateOne } from './killer.js';
import { OPERATIONS } from './operations.js';
import * as tasks from './tasks.js';

const LANES = 8;
const MEAN_MS_BETWEEN_KILLS = 200;
/** What an operation may fail with if a thread was killed while it ran. */
const CASUALTIES = ['ERR_WORKER_CRASHED', 'ERR_VALUE_LOST', 'ECONNRESET', 'EPIPE'];

/** One runtime, under a random mix of operations and kills. */
export class Mix {
  tally = { operations: 0, casualties: 0, kills: 0 };
  #disturbances = { begun: 0, ended: 0 };
  #failures = [];

  static async start(workers) {
    const mix = new Mix();
    const runtime = new Runtime({ workers, blocking: { idleTimeout: 0 } });
    const listener = await listen({ port: 0 });
    const onError = (error) => CASUALTIES.includes(error.code) || mix.#failures.push(error);
    listener.serve(tasks.echoLine.with({ runtime }), { onError });
    const server = await serve(tasks.echoBody.with({ runtime }), { port: 0, onError });
    const guarded = (primitive) => ({ primitive, turn: sharedArray(Int32Array, 1) });
    const locks = [guarded(new Mutex()), guarded(new Semaphore(1))];
    const strand = guarded(new Strand());
    mix.world = { runtime, listener, server, locks, strand, disturb: (act) => mix.#disturb(act) };
    await runtime.onEachWorker(tasks.whichThread);
    return mix;
  }

  /** Resolves once everything that it started has ended, and the runtime is back at full strength. */
  async run(random, ms) {
    const deadline = Date.now() + ms;
    const repeat = async (step, random) => {
      do await step(random.fork());
      while (Date.now() < deadline);
    };
    await Promise.all([
      repeat((random) => this.#kill(random), random.fork()),
      ...times(LANES, () => repeat((random) => this.#operate(random), random.fork())),
    ]);
    await orHang('onEachWorker', this.world.runtime.onEachWorker(tasks.whichThread));
    assert.deepEqual(this.#failures, []);
  }

  async close() {
    assert.deepEqual(await orHang('close', this.world.runtime.close()), { abandoned: [] });
  }

  async #operate(random) {
    const operation = random.pick(OPERATIONS);
    const { ended } = this.#disturbances;
    this.tally.operations++;
    try {
      await orHang(operation.name, operation(this.world, random));
    } catch (error) {
      if (!CASUALTIES.includes(error.code) || this.#disturbances.begun === ended) throw error;
      this.tally.casualties++;
    }
  }

  async #kill(random) {
    const { runtime } = this.world;
    await setTimeout(random.below(2 * MEAN_MS_BETWEEN_KILLS));
    this.tally.kills++;
    const kill = random.pick([
      () => terminateOne(runtime, random, () => setTimeout(random.below(3))),
      () => assert.rejects(runtime.spawn(tasks.exit), { code: 'ERR_WORKER_CRASHED' }),
    ]);
    await orHang('A kill', this.#disturb(kill));
  }

  async #disturb(act) {
    this.#disturbances.begun++;
    await act();
    this.#disturbances.ended++;
  }
}
