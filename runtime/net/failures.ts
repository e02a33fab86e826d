/** Takes a served connection's failure to its listener's `onError`, which is on whichever thread called `serve`. */

import { BroadcastChannel, type MessagePort, threadId } from 'node:worker_threads';
import type { Backend } from '../backend.js';
import { decodeValue } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { Block, NO_CARGO } from '../codec/format.js';
import { nameOfThread, roll } from '../roll.js';
import { drain } from '../transport/drain.js';
import { show } from '../validate.js';

type ErrorHandler = (error: unknown) => void;

/** An origin names a thread and one of its handlers. Failures with none, or a dead one, are printed where they are noticed. */
export const NO_ORIGIN = 0;
const ORIGINS_PER_THREAD = 2 ** 24;

type Report = readonly [origin: number, error: ArrayBuffer | string];

/** Connections outlive their listener and nothing says when the last has ended, so a handler lasts as its runtime does. */
const origins = new WeakMap<Backend, Map<ErrorHandler, number>>();
const handlers = new Map<number, WeakRef<ErrorHandler>>();
const dropped = new FinalizationRegistry<number>((origin) => handlers.delete(origin));
let serial = 0;

function channelOf(thread: number): BroadcastChannel {
  return new BroadcastChannel(`pilfer.net.${thread}`);
}

export function originFor(handler: ErrorHandler, backend: Backend): number {
  const kept = origins.get(backend) ?? new Map<ErrorHandler, number>();
  const origin = kept.get(handler) ?? newOrigin(handler);
  origins.set(backend, kept.set(handler, origin));
  return origin;
}

function listenForReports(): void {
  const channel = channelOf(threadId);
  const receive = ([origin, error]: Report) =>
    deliver(origin, typeof error === 'string' ? new Error(error) : decodeValue(new Block(error), 0, NO_CARGO));
  channel.onmessage = (event) => receive((event as { data: Report }).data);
  channel.unref();
  // The event loop can end without another look at a channel that does not hold it open.
  process.on('beforeExit', () => drain(channel as unknown as MessagePort, receive));
}

function newOrigin(handler: ErrorHandler): number {
  if (serial === 0) listenForReports();
  serial = (serial % (ORIGINS_PER_THREAD - 1)) + 1;
  const origin = threadId * ORIGINS_PER_THREAD + serial;
  handlers.set(origin, new WeakRef(handler));
  dropped.register(handler, origin);
  return origin;
}

export function report(origin: number, error: unknown): void {
  const thread = Math.floor(origin / ORIGINS_PER_THREAD);
  if (origin === NO_ORIGIN || thread === threadId || !roll().has(nameOfThread(thread))) {
    deliver(origin, error);
    return;
  }
  const channel = channelOf(thread);
  channel.postMessage([origin, encode(error)] satisfies Report);
  channel.close();
}

function deliver(origin: number, error: unknown): void {
  const onError = handlers.get(origin)?.deref();
  if (onError === undefined) console.error('Pilfer could not serve a connection:', error);
  else onError(error);
}

/** A structured clone would lose the error's `code`. One that holds more than the codec's words goes as text. */
function encode(error: unknown): ArrayBuffer | string {
  const encoder = Encoder.acquire();
  try {
    encoder.thrown(error);
    const { message } = encoder;
    return message.isSelfContained ? message.toBuffer(0) : show(error);
  } finally {
    encoder.release();
  }
}
