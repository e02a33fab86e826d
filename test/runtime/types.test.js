import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { fixturePath, node, printed } from './helpers.js';

const syncTypes = fileURLToPath(new URL('../sync/fixtures/types.ts', import.meta.url));

test('tasks, shared arrays, transfers, channels and locks infer their types and refuse wrong ones', async (t) => {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const flags = '--ignoreConfig --noEmit --strict --module nodenext --lib es2024,esnext.disposable --types node';
  t.deepEqual(await node(tsc, ...flags.split(' '), fixturePath('types.ts'), syncTypes), printed());
});
