import { fileURLToPath } from 'node:url';
import test from 'ava';
import { node } from '../runtime/helpers.js';

test('the Express example serves under both servers, and ends by itself', async (t) => {
  const { status, stdout, stderr } = await node(
    fileURLToPath(new URL('../../dist/examples/express/compare.js', import.meta.url)),
    '0.2',
  );
  t.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  t.regex(stdout, /^node:cluster .* p99 +[\d.]+ ms\npilfer\/http .* p99 +[\d.]+ ms\n$/);
});
