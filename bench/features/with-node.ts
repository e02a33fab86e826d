// What a program has without Pilfer: Piscina, tuned for the load, and Node's own sockets.
import { Piscina } from 'piscina';
import { WORKERS } from '../settings.js';
import { verify } from '../workload.js';
import { BUFFERS, entries, increments, list, rows, values } from './inputs.js';
import { measureGroup } from './measure.js';
import type { Features, Group } from './sizes.js';
import { nodeSockets } from './sockets.js';

const poolOf = (threads: number) =>
  new Piscina({
    filename: new URL('jobs.js', import.meta.url).href,
    minThreads: threads,
    maxThreads: threads,
    recordTiming: false,
    concurrentTasksPerWorker: 512,
    atomics: 'disabled',
  });
const pool = poolOf(WORKERS);

const run = (name: keyof typeof import('./jobs.js'), value?: unknown) => pool.run(value, { name });
const plain = (count: number) => increments(count, (index) => run('increment', index));

function lookUp(size: number) {
  const table = new Map(entries(size));
  return async () => verify((await run('lookUpIn', [table, 'key-2'])) === 2);
}

function map(name: Parameters<typeof run>[0], items: unknown[], last: number) {
  return async () => verify((await Promise.all(items.map((item) => run(name, item)))).at(-1) === last);
}

const groups: { [Name in Group]: Partial<Features<Name>> } = {
  values: values((value) => run('echo', value)),
  spawning: {
    'bind-anew': lookUp,
    transfer: (size) => async () => {
      const buffer = new ArrayBuffer(size);
      const options = { name: 'bounce', filename: new URL('../pools/piscina.js', import.meta.url).href };
      verify((await pool.run(Piscina.move(buffer), options)).byteLength === size);
    },
    'shared-array': (size) => async () =>
      verify((await run('lengthOf', new Uint8Array(new SharedArrayBuffer(size)))) === size),
    'worker-local': plain,
    blocking: plain,
    signal: (count) =>
      increments(count, (index) => pool.run(index, { name: 'increment', signal: new AbortController().signal })),
  },
  loops: {
    'map-integers': (size) => map('increment', list(size, Number), size),
    'map-rows': (size) => map('idOf', rows(size), size - 1),
    'map-buffers': (size) =>
      map(
        'lengthOf',
        list(BUFFERS, () => Buffer.alloc(size, 1)),
        size,
      ),
  },
  coordination: {},
  tools: {
    'new-runtime': (threads) => async () => {
      const fresh = poolOf(threads);
      await increments(threads, (index) => fresh.run(index, { name: 'increment' }))();
      await fresh.destroy();
    },
  },
  sockets: nodeSockets(() => run('listenHttp')),
};

export const measure = <Name extends Group>(group: Name) => measureGroup(group, groups[group]);
