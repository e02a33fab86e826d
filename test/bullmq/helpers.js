import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ava from 'ava';
import { Queue } from 'bullmq';
import { configure } from 'pilfer';
import { consume, remote } from 'pilfer/bullmq';
import { GIVE_UP_MS } from '../runtime/fixtures/rendezvous.js';
import { hasRedis, startRedis } from './redis.js';
import * as allTasks from './tasks.js';

configure({ workers: 1 });

export const test = hasRedis ? ava.serial : ava.skip;

const redis = hasRedis ? await startRedis() : undefined;
ava.after.always(() => redis?.stop());

/** A queue of the test's own, and the parties to it, which last as long as the test. */
export function queueFor(t, tasks = allTasks, connection = redis.connection) {
  const name = randomUUID();
  const during = (party, ...args) => {
    t.teardown(() => party.close(...args));
    return party;
  };
  t.timeout(GIVE_UP_MS);
  return {
    name,
    connection,
    consumer: (options) => during(consume(name, tasks, { connection, ...options })),
    producer: (options) => during(remote(name, tasks, { connection, ...options }), { timeout: 0 }),
    plain: () => during(new Queue(name, { connection })),
  };
}

/** A producer whose queue has a consumer. */
export function served(t, options) {
  const queue = queueFor(t);
  queue.consumer();
  return queue.producer(options);
}

export function scratchFile(t) {
  const file = join(tmpdir(), `pilfer-${randomUUID()}`);
  t.teardown(() => rmSync(file, { force: true }));
  return file;
}

/** For a state in Redis, which announces nothing. */
export async function eventually(look) {
  for (;;) {
    const found = await look();
    if (found) return found;
  }
}
