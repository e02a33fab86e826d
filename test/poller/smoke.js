// Serves, hands off and moves a connection on each back end. It starts no process, so it can run under an emulator.
import assert from 'node:assert/strict';
import { Runtime } from 'pilfer';
import { connect, listen } from 'pilfer/net';
import { backends } from 'pilfer/poller';
import { ask } from '../net/helpers.js';
import { countLines, readLine } from '../net/tasks.js';

assert.equal(process.arch, process.argv[2]);

for (const poller of backends()) {
  const runtime = new Runtime({ workers: 2, poller });
  const listener = await listen({ port: 0 });
  listener.serve(countLines.with({ runtime }));
  const client = await connect(listener.address);
  for (let count = 1; count <= 100; count++) assert.equal(await ask(client, 'a'), `${count} a`);
  await client.write('moved\n');
  const [line, returned] = await runtime.spawn(readLine, client);
  assert.equal(line, '101 moved\n');
  assert.deepEqual(await runtime.close(), { abandoned: [] });
  assert.equal(await returned.read(), null);
}
