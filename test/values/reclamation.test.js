import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import test from 'ava';

const program = fileURLToPath(new URL('reclaim.js', import.meta.url));
const STUCK_MS = 30_000;

const isReclaimed = test.macro((t, kind) =>
  t.notThrowsAsync(promisify(execFile)(process.execPath, ['--expose-gc', program, kind], { timeout: STUCK_MS })),
);

test('no thread keeps an argument or a result', isReclaimed, 'object');
test('no thread keeps a large payload', isReclaimed, 'large');
test('no thread keeps a shared array that its owner has dropped', isReclaimed, 'shared');
test('no thread keeps the arguments of a bound task that has been dropped', isReclaimed, 'bound');
test('no thread keeps the shared array of a bound task that has been dropped', isReclaimed, 'bound shared');
