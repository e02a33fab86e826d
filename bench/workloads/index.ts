import type { Workload } from '../workload.js';
import { coarse, fine } from './arithmetic.js';
import { inScope, withSignal } from './cancellable.js';
import { channel } from './channel.js';
import { features } from './features.js';
import { firstResult, idle, pending } from './footprint.js';
import { hello, mixed, mixedBackend, saturated } from './http.js';
import { clustered, scattered } from './io-then-cpu.js';
import { fibListening, noopListening } from './listening.js';
import { matmul } from './matmul.js';
import { move, noop, object, roundTrip, string } from './messages.js';
import { mutex } from './mutex.js';
import { fibTraced, fineTraced } from './observed.js';
import { parallelMap, parallelRange } from './parallel.js';
import { taskSize } from './task-size.js';
import { bulk, connections, handOff, tcp } from './tcp.js';
import { idleMemory, idleSpeed } from './tcp-idle.js';
import { besideSpin } from './tcp-spin.js';
import { chainedSpawn, pingPong, spawnMany, yieldMany } from './tokio-four.js';
import { transpile } from './transpile.js';
import { fib, nqueens, skynet, utsT1, utsT3 } from './trees.js';

export const workloads: Record<string, Workload> = {
  noop,
  object,
  fine,
  'round-trip': roundTrip,
  string,
  move,
  'task-size': taskSize,
  fib,
  skynet,
  nqueens,
  matmul,
  'uts-t1': utsT1,
  'uts-t3': utsT3,
  'spawn-many': spawnMany,
  'ping-pong': pingPong,
  'yield-many': yieldMany,
  'chained-spawn': chainedSpawn,
  channel,
  mutex,
  'io-then-cpu-clustered': clustered,
  'io-then-cpu-scattered': scattered,
  coarse,
  transpile,
  'parallel-map': parallelMap,
  'parallel-range-small': parallelRange(800, 600),
  'parallel-range-large': parallelRange(2400, 1800),
  signal: withSignal,
  scope: inScope,
  pending,
  idle,
  'first-result': firstResult,
  tcp,
  'tcp-hand-off': handOff,
  'tcp-bulk': bulk,
  'tcp-connect': connections,
  'tcp-idle-memory': idleMemory,
  'tcp-idle-speed': idleSpeed,
  'tcp-spin': besideSpin,
  http: hello('plain', 1.2),
  'http-express': hello('express', 1),
  'http-fastify': hello('fastify', 1),
  mixed,
  'mixed-backend': mixedBackend,
  'mixed-saturated': saturated,
  'noop-listening': noopListening,
  'fib-listening': fibListening,
  'fine-traced': fineTraced,
  'fib-traced': fibTraced,
  ...features,
};

/** A cross-section that takes under two minutes, and fills most of the report. */
export const QUICK = [
  'noop',
  'object',
  'round-trip',
  'task-size',
  'skynet',
  'nqueens',
  'matmul',
  'spawn-many',
  'ping-pong',
  'mixed',
];
