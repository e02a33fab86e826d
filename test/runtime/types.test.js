import { fileURLToPath } from 'node:url';
import test from 'ava';
import { TSC } from '../adoption/helpers.js';
import { fixturePath, node, printed } from './helpers.js';

const syncTypes = fileURLToPath(new URL('../sync/fixtures/types.ts', import.meta.url));

test('tasks, shared arrays, transfers, channels and locks infer their types and refuse wrong ones', async (t) => {
  const flags = '--ignoreConfig --noEmit --strict --module nodenext --lib es2024,esnext.disposable --types node';
  t.deepEqual(await node(TSC, ...flags.split(' '), fixturePath('types.ts'), syncTypes), printed());
});
