import { main, Runtime, task } from 'pilfer';
import { connect, listen } from 'pilfer/net';
import { echo, exit } from '../runtime/fixtures/tasks.js';
import { answer } from './tasks.js';

const start = task(import.meta, async () => {
  const listener = await listen({ port: 0 });
  listener.serve(answer.bind({ text: 'Hello' }), { onError() {} });
  return listener.address;
});

main(async () => {
  const runtime = new Runtime({ workers: 1 });
  const client = await connect(await runtime.spawn(start.with({ key: 0 })));
  await client.write('a\n');
  await client.readUntil('\n');
  // The answer comes before the hand-off, and a later task after it.
  await runtime.onEachWorker(echo);
  await runtime.spawn(exit.with({ key: 0 })).catch(() => {});
  await client.write('fail\n');
  await client.read();
  await runtime.close();
});
