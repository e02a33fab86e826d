import { fileURLToPath } from 'node:url';
import test from 'ava';
import { node } from '../runtime/helpers.js';

const example = fileURLToPath(new URL('../../dist/examples/transpile/main.js', import.meta.url));

test('one worker file gives the same output under Piscina and under Pilfer', async (t) => {
  const { status, stdout, stderr } = await node(example, '20');
  t.deepEqual([status, stderr], [0, '']);
  t.regex(stdout, /^Piscina: 20 files .*\nPilfer: 20 files .*\nThe outputs are identical: \d{4,} characters\n$/);
});
