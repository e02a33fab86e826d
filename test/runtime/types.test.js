import { createRequire } from 'node:module';
import test from 'ava';
import { fixturePath, node, printed } from './helpers.js';

test('spawn, bind, tasksFrom, sharedArray and transfer infer their types and refuse wrong ones', async (t) => {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --lib es2022 --types node';
  t.deepEqual(await node(tsc, ...flags.split(' '), fixturePath('types.ts')), printed());
});
