import {
  Barrier,
  Broadcast,
  Channel,
  defaultRuntime,
  Mutex,
  parallel,
  RwLock,
  Semaphore,
  Strand,
  scope,
  select,
  sharedArray,
  spawn,
  spawnBlocking,
  stream,
  type Task,
  task,
  transfer,
} from 'pilfer';
import { WORKERS } from '../settings.js';
import { sumBelow, verify } from '../workload.js';
import { BUFFERS, entries, increments, list, row, rows, values } from './inputs.js';
import { measureGroup } from './measure.js';
import type { Features, Group } from './sizes.js';
import { pilferSockets } from './sockets.js';
import { addLocal, addStep, addUnder, bounce, jobs, type Lock, meet, sendAll, step } from './tasks.js';
import { tools } from './tools.js';

const CAPACITY = 64;

const each = (make: (index: number) => Task<[number], number>) => (count: number) =>
  increments(count, (index) => spawn(make(index), index));

const spawning: Features<'spawning'> = {
  priority: each(() => jobs.increment.with({ priority: 'high' })),
  key: each((key) => jobs.increment.with({ key })),
  bind(size) {
    const lookUp = jobs.lookUp.bind(new Map(entries(size)));
    return async () => verify((await spawn(lookUp, 'key-2')) === 2);
  },
  'bind-anew'(size) {
    const table = new Map(entries(size));
    return async () => verify((await spawn(jobs.lookUp.bind(table), 'key-2')) === 2);
  },
  transfer: (size) => async () => verify((await spawn(bounce, transfer(new ArrayBuffer(size)))).byteLength === size),
  'shared-array': (size) => async () => verify((await spawn(jobs.lengthOf, sharedArray(Uint8Array, size))) === size),
  'worker-local': each(() => addLocal),
  'each-worker': () => async () => verify((await defaultRuntime().onEachWorker(jobs.increment, 1))[0] === 2),
  blocking: (count) => increments(count, (index) => spawnBlocking(jobs.increment, index)),
  strand(count) {
    const stranded = jobs.increment.with({ strand: new Strand() });
    return each(() => stranded)(count);
  },
  timeout: each(() => jobs.increment.with({ timeout: 5000 })),
  signal: each(() => jobs.increment.with({ signal: new AbortController().signal })),
  scope: (count) => () => scope((s) => increments(count, (index) => s.spawn(jobs.increment, index))()),
  'task-local': (count) => () => step.run(1, each(() => addStep)(count)),
};

async function countOf(source: AsyncIterable<unknown>): Promise<number> {
  let count = 0;
  for await (const _ of source) count++;
  return count;
}

async function* slowly<Item>(items: Item[]): AsyncGenerator<Item> {
  yield* items;
}

const loops: Features<'loops'> = {
  'map-integers'(size) {
    const items = list(size, Number);
    return async () => verify((await parallel.map(items, jobs.increment)).at(-1) === size);
  },
  'map-rows'(size) {
    const items = rows(size);
    return async () => verify((await parallel.map(items, jobs.idOf)).at(-1) === size - 1);
  },
  'map-buffers'(size) {
    const items = list(BUFFERS, () => Buffer.alloc(size, 1));
    return async () => verify((await parallel.map(items, jobs.lengthOf)).at(-1) === size);
  },
  'map-async'(size) {
    const items = list(size, Number);
    return async () => verify((await parallel.map(slowly(items), jobs.increment)).at(-1) === size);
  },
  'parallel-stream'(size) {
    const items = list(size, Number);
    return async () => verify((await countOf(parallel.stream(items, jobs.increment))) === size);
  },
  range: (size) => async () => {
    const sums = await parallel.range(0, size, jobs.sumBetween);
    verify(sums.reduce((total, sum) => total + sum) === sumBelow(size));
  },
  stream: (size) => async () => verify((await countOf(stream(jobs.count, size))) === size),
};

/** Each operation makes a new channel, and a task that fills it. */
function receiving(value: unknown, count: number) {
  return async () => {
    const channel = new Channel(CAPACITY);
    const [received] = await Promise.all([countOf(channel), spawn(sendAll, channel, value, count)]);
    verify(received === count);
  };
}

/** Each operation makes a new lock, and two tasks that each take it `count` times. */
const locking = (make: () => Lock) => (count: number) => {
  const total = sharedArray(Int32Array, 1);
  return async () => {
    const lock = make();
    total[0] = 0;
    await Promise.all(list(2, () => spawn(addUnder, lock, total, count)));
    verify(total[0] === 2 * count);
  };
};

const coordination: Features<'coordination'> = {
  'channel-integers': (count) => receiving(1, count),
  'channel-rows': (count) => receiving(row(1), count),
  'channel-buffers': (size) => receiving(Buffer.alloc(size, 1), BUFFERS),
  select: (count) => async () => {
    const channels = list(2, () => new Channel(CAPACITY));
    const sent = channels.map((channel) => spawn(sendAll, channel, 1, count));
    for (let left = 2 * count; left > 0; left--) verify((await select(channels)).value === 1);
    await Promise.all(sent);
  },
  broadcast: (count) => async () => {
    const broadcast = new Broadcast(count);
    const received = Promise.all(list(2, () => countOf(broadcast.subscribe())));
    await spawn(sendAll, broadcast, 1, count);
    verify((await received).every((got) => got === count));
  },
  mutex: locking(() => new Mutex()),
  'rw-lock': locking(() => new RwLock()),
  semaphore: locking(() => new Semaphore(1)),
  barrier: (rounds) => async () => {
    const barrier = new Barrier(WORKERS);
    verify((await Promise.all(list(WORKERS, () => spawn(meet, barrier, rounds))))[0] === rounds);
  },
};

export const groups: { [Name in Group]: Partial<Features<Name>> } = {
  values: values((value) => spawn(jobs.echo, value) as Promise<typeof value>),
  spawning,
  loops,
  coordination,
  sockets: pilferSockets,
  tools,
};

export const measure = task(import.meta, <Name extends Group>(group: Name) => measureGroup(group, groups[group]));
