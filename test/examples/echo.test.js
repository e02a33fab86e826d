import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import test from 'ava';
import { times } from '../runtime/helpers.js';
import { converse, dial, start } from './helpers.js';

/** More than the kernel's buffers hold, so the server's writes have to wait. */
const FLOOD = randomBytes(48 * 1024 * 1024);

for (const example of ['echo-proactor', 'echo-reactor']) {
  test.serial(`${example} gives each of many connections its own bytes, then closes`, async (t) => {
    const port = await start(t, example);
    const inputs = times(50, (index) => randomBytes(index * 100));
    t.deepEqual(await Promise.all(inputs.map((input) => converse(port, input))), inputs);
  });

  test.serial(`${example} serves others while one peer is not reading, and loses none of its bytes`, async (t) => {
    const port = await start(t, example);
    const slow = dial(port).end(FLOOD);
    await once(slow, 'readable');
    for (const text of times(50, String)) t.is(String(await converse(port, text)), text);
    t.true(FLOOD.equals(await buffer(slow)));
  });

  test.serial(`${example} outlives a connection that is reset`, async (t) => {
    const port = await start(t, example);
    const rude = dial(port);
    rude.write(FLOOD);
    await once(rude, 'readable');
    await once(rude.resetAndDestroy(), 'close');
    t.is(String(await converse(port, 'still here')), 'still here');
  });
}
