import { randomBytes } from 'node:crypto';
import { type Exchange, latency, throughput } from '../load.js';
import { onPools, POOLS } from '../pools/index.js';
import type { Load, Pool } from '../pools/pool.js';
import type { Workload } from '../workload.js';

const STRING_LENGTH = 64 * 1024;
const BUFFER_BYTES = 16 * 1024 * 1024;

export function increments(pool: Pool): Exchange<number> {
  return { send: pool.caller('noop'), isCorrect: (result, index) => result === index + 1 };
}

function orders(pool: Pool): Exchange<{ id: number; total: number }> {
  const summarize = pool.caller('summarize');
  return {
    send: (id) => summarize({ id, customer: 'corner-store', price: 12.5, tags: ['new', 'gift', 'express'] }),
    isCorrect: ({ id, total }, index) => id === index && total === 37.5,
  };
}

function strings(pool: Pool): Exchange<string> {
  const echo = pool.caller('echo');
  const text = randomBytes(STRING_LENGTH / 2).toString('hex');
  return { send: () => echo(text), isCorrect: (result) => result === text };
}

function moves(pool: Pool): Exchange<ArrayBuffer> {
  let buffer = new Uint8Array(BUFFER_BYTES).fill(1).buffer;
  return {
    send: () => pool.bounce(buffer),
    isCorrect(result) {
      const wasMoved = buffer.byteLength === 0;
      buffer = result;
      return wasMoved && new Uint8Array(result)[BUFFER_BYTES - 1] === 1;
    },
  };
}

type Open<Result> = (pool: Pool) => Exchange<Result>;

function many<Result>(what: string, open: Open<Result>, load: Load, inFlight: number, atLeast: number): Workload {
  return {
    description: `${what}, ${inFlight} in flight`,
    figures: { rate: { unit: 'tasks/s', better: 'higher', targets: [{ versus: POOLS, atLeast }] } },
    contenders: onPools(load, async (pool) => ({ rate: await throughput(open(pool), inFlight) })),
  };
}

function single<Result>(what: string, open: Open<Result>, atLeast: number): Workload {
  return {
    description: `${what}, one at a time`,
    figures: { latency: { unit: 'µs', better: 'lower', targets: [{ versus: POOLS, atLeast }] } },
    contenders: onPools('single', async (pool) => ({ latency: await latency(open(pool)) })),
  };
}

export const noop = many('x + 1', increments, 'short', 1000, 20);
export const object = many('a four-field object in, a small object out', orders, 'short', 1000, 8);
export const string = many('a 64 KiB string there and back', strings, 'large', 64, 1.5);
export const roundTrip = single('x + 1', increments, 10);
export const move = single('a 16 MiB buffer moved there and back', moves, 1 / 1.25);
