import { defaultRuntime, Runtime, yieldNow } from 'pilfer';
import { binaryTree, simulate } from 'pilfer/lab';
import { connect, listen } from 'pilfer/net';
import { Poller, waitFor } from 'pilfer/poller';
import { WORKERS } from '../settings.js';
import { verify } from '../workload.js';
import { increments, list } from './inputs.js';
import type { Features } from './sizes.js';
import { jobs } from './tasks.js';

/** Sockets that each have a byte which is never read. */
async function readableSockets(count: number) {
  using listener = await listen({ port: 0 });
  const clients = await Promise.all(list(count, () => connect(listener.address)));
  for (const client of clients) {
    await (await listener.accept()).write('.');
    await waitFor(client, 'readable');
  }
  return clients;
}

export const tools: Features<'tools'> = {
  'new-runtime': (workers) => async () => {
    await using runtime = new Runtime({ workers });
    verify((await runtime.onEachWorker(jobs.increment, 1)).every((result) => result === 2));
  },
  async metrics() {
    await defaultRuntime().ready();
    return async () => verify(defaultRuntime().metrics().workers.length === WORKERS);
  },
  capacity(count) {
    const runtime = new Runtime({ workers: WORKERS, maxPending: 16 });
    return increments(count, (index) => runtime.capacity().then(() => runtime.spawn(jobs.increment, index)));
  },
  yield: (count) => increments(count, (index) => yieldNow().then(() => index + 1)),
  async poller(count) {
    const poller = new Poller();
    for (const socket of await readableSockets(count)) poller.add(socket, 'readable', undefined);
    return async () => verify((await poller.wait()).length === count);
  },
  async 'wait-for'() {
    const [socket] = await readableSockets(1);
    return async () => verify((await waitFor(socket, 'readable'))?.readable === true);
  },
  simulate: (levels) => async () => verify(simulate(binaryTree(levels, 10), { workers: 8 }).tasks === 2 ** levels - 1),
};
