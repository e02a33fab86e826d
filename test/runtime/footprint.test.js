import test from 'ava';
import { isLinux } from '../platform.js';
import { fixturePath, node, printed } from './helpers.js';

const onLinux = isLinux ? test : test.skip;

// `npm run soak -- runtimes` does the same with 200, and reads resident memory.
onLinux('closed runtimes leave no thread, descriptor or shared memory behind', async (t) => {
  t.deepEqual(await node('--expose-gc', fixturePath('many-runtimes.js')), printed());
});

test('a producer of a million tasks that waits for capacity needs only a small heap and a few records', async (t) => {
  t.deepEqual(await node('--max-old-space-size=24', fixturePath('patient-producer.js')), printed('1000000'));
});
