import { fileURLToPath } from 'node:url';
import test from 'ava';
import { node } from '../runtime/helpers.js';
import { assertLevel } from './gauges.js';

const onLinux = process.platform === 'linux' ? test : test.skip;
const MAIN = fileURLToPath(new URL('main.js', import.meta.url));

for (const command of ['mix --workers 2 --seconds 1', 'kills --workers 2 --tasks 100000 --kills 5']) {
  onLinux(`a short soak passes: ${command}`, async (t) => {
    const { status, stderr } = await node('--expose-gc', MAIN, ...command.split(' '), '--seed', '1');
    t.is(status, 0, stderr);
  });
}

test('memory that climbs fails a soak, and memory that wanders does not', (t) => {
  const judge = (readings) => () =>
    assertLevel(
      readings.map((megabytes) => ({ megabytes, threads: 16, descriptors: 47 })),
      () => {},
    );
  const GROWS = { message: /megabytes keep growing/ };
  t.throws(judge([248, 290, 325, 350, 370, 383, 392, 399, 404, 409, 413, 416]), GROWS);
  t.throws(judge([200, 230, 220, 260, 250, 300, 270, 290, 295, 340, 320, 360]), GROWS);
  t.notThrows(judge([200, 233, 248, 278, 261, 255, 270, 266, 281, 259, 268, 274]));
});
