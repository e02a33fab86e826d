// The load generator. It has a process of its own, so that none of its time or memory counts as the server's.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { drive, timed } from '../load.js';
import { percentile } from '../statistics.js';
import { Connection } from './connection.js';
import { ACTIVE, BULK_BYTES, MESSAGE_BYTES, PACED_PER_SECOND } from './shape.js';

const BULK_IN_FLIGHT = 4;
/** Prime, so that the replies on one connection differ from one to the next. */
const VARIANTS = 251;

const port = Number(process.argv[2]);
const noise = randomBytes(BULK_BYTES + VARIANTS);
const messagesOf = (bytes: number) => {
  const messages = Array.from({ length: VARIANTS }, (_, at) => noise.subarray(at, at + bytes));
  return (index: number) => messages[index % VARIANTS];
};
const small = messagesOf(MESSAGE_BYTES);
const large = messagesOf(BULK_BYTES);
const active = await Promise.all(Array.from({ length: ACTIVE }, () => Connection.open(port)));
const idle: Connection[] = [];

/** Repeats `step` in each lane until the time is up, and returns how many were made. */
async function repeat(ms: number, lanes: number, step: (index: number, lane: number) => Promise<void>) {
  let count = 0;
  let isOver = false;
  const run = async (_: unknown, lane: number) => {
    while (!isOver) await step(count++, lane);
  };
  setTimeout(() => (isOver = true), ms);
  await Promise.all(Array.from({ length: lanes }, run));
  return count;
}

async function greet(index: number): Promise<Connection> {
  const connection = await Connection.open(port);
  await connection.echo(small(index));
  return connection;
}

const loads = {
  exchanges: (ms: number) => repeat(ms, ACTIVE, (index, lane) => active[lane].echo(small(index))),

  megabytes: async (ms: number) =>
    ((await repeat(ms, BULK_IN_FLIGHT, (index) => active[0].echo(large(index)))) * BULK_BYTES) / 1e6,

  connections: (ms: number) => repeat(ms, ACTIVE, async (index) => (await greet(index)).close()),

  /** Opens or closes connections until this many are idle. Each makes one exchange first. */
  async setIdle(count: number) {
    for (const connection of idle.splice(count)) connection.close();
    const send = async (index: number) => idle.push(await greet(index));
    await drive({ send, isCorrect: (open) => open <= count }, ACTIVE, count - idle.length);
    return idle.length;
  },

  /** Requests go out on schedule whether or not earlier ones were answered, so a stall counts for all that it delays. */
  async pacedP99(ms: number) {
    const times: Promise<number>[] = [];
    const start = performance.now();
    for (let elapsed = 0; elapsed < ms; elapsed = performance.now() - start) {
      for (let index = times.length; index < (elapsed * PACED_PER_SECOND) / 1000; index++) {
        times.push(timed(() => active[index % ACTIVE].echo(small(index))));
      }
      await sleep(1);
    }
    return percentile(await Promise.all(times), 99);
  },
};

export type LoadName = keyof typeof loads;

process.on('message', async ([name, amount]: [LoadName, number]) => process.send?.(await loads[name](amount)));
process.on('disconnect', () => process.exit());
process.send?.(0);
