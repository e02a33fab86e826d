import { once } from 'node:events';
import test from 'ava';
import { listen } from 'pilfer/net';
import { backends } from 'pilfer/poller';
import { isPosix } from '../platform.js';
import { times } from '../runtime/helpers.js';
import { during, openDescriptors, thread } from './helpers.js';

const KINDS = backends().flatMap((backend) => ['wait', 'waitSync'].map((action) => ({ backend, action })));

test('over 100 threads, terminated in wait and in waitSync on each back end, leave nothing open', async (t) => {
  const listener = await during(t, listen({ port: 0 }));
  const terminateOne = async (kind) => {
    const worker = thread({ ...kind, address: listener.address });
    const [peer] = await Promise.all([listener.accept(), once(worker, 'message')]);
    await worker.terminate();
    t.is(await peer.read(), null);
    peer.close();
  };
  const before = isPosix && openDescriptors();
  for (const kinds of times(Math.ceil(100 / KINDS.length), () => KINDS)) await Promise.all(kinds.map(terminateOne));
  if (isPosix) t.true(openDescriptors() <= before, `${openDescriptors()} are open, against ${before}`);
});
