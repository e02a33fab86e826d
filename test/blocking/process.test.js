import { fileURLToPath } from 'node:url';
import { SHARE_ENV } from 'node:worker_threads';
import test from 'ava';
import { node, printed, program, times } from '../runtime/helpers.js';
import { poolFor, preload } from './helpers.js';
import * as tasks from './tasks.js';

const PRELOAD = ['--import', preload('globalThis.preloaded = true')];

test('a script waits for its blocking task, which has its flags and arguments, and then exits', async (t) => {
  const script = fileURLToPath(new URL('script.js', import.meta.url));
  const ended = await node('--expose-gc', '--title', 'app', ...PRELOAD, script, 'first');
  t.deepEqual(ended, printed(...times(1000, String), 'first true function'));
});

test('a program given with --eval can use it', async (t) => {
  const body = (url) => spawnBlocking(tasksFrom(url).log, 'hello');
  t.deepEqual(await program(body, new URL('tasks.js', import.meta.url)), printed('hello'));
});

test("a blocking thread has the runtime's env and execArgv", async (t) => {
  const { run } = poolFor(t, { env: { COLOUR: 'red' }, execArgv: PRELOAD });
  t.deepEqual(await run(tasks.environment), { argv: process.argv, colour: 'red', preloaded: true });
});

test('SHARE_ENV reaches a blocking thread', async (t) => {
  const { run } = poolFor(t, { env: SHARE_ENV });
  await run(tasks.echo);
  process.env.COLOUR = 'blue';
  t.like(await run(tasks.environment), { colour: 'blue' });
});
