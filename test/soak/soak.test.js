import { fileURLToPath } from 'node:url';
import test from 'ava';
import { node } from '../runtime/helpers.js';

const onLinux = process.platform === 'linux' ? test : test.skip;
const MAIN = fileURLToPath(new URL('main.js', import.meta.url));

for (const command of ['mix --workers 2 --seconds 1', 'kills --workers 2 --tasks 100000 --kills 5']) {
  onLinux(`a short soak passes: ${command}`, async (t) => {
    const { status, stderr } = await node('--expose-gc', MAIN, ...command.split(' '), '--seed', '1');
    t.is(status, 0, stderr);
  });
}
