import { setEnvironmentData } from 'node:worker_threads';
import test from 'ava';
import { tasksFrom } from 'pilfer';
import { declareLate, shifted } from './fixtures/differs-on-workers.js';
import { arrive, counter, until } from './fixtures/rendezvous.js';
import * as tasks from './fixtures/tasks.js';
import { fixture, fixturePath, node, printed, runtimeFor, tasksIn, times } from './helpers.js';

test('main runs once, sees what is declared below it, and workers have the same argv', async (t) => {
  const argv = [fixturePath('with-main.js'), '--flag', 'two words'];
  t.deepEqual(await node(...argv), printed(JSON.stringify(argv)));
});

test('a main that rejects prints the error and exits 1', async (t) => {
  const { status, stderr } = await node(fixturePath('with-main.js'), 'fail');
  t.is(status, 1);
  t.regex(stderr, /Error: the body failed\n\s+at .*with-main\.js/);
});

test('an entry script without main is told to use it, and is not run again', async (t) => {
  for (const script of ['without-main.js', 'without-main']) {
    const { stdout } = await node(fixturePath(script));
    t.regex(stdout, /^the script ran\nERR_ENTRY_WITHOUT_MAIN Task square .*main\(async.*\n$/);
  }
});

test('a CommonJS script declares tasks with __filename', async (t) => {
  t.like(await node(fixturePath('with-main.cjs')), { status: 0, stdout: '49\n' });
});

test('a CommonJS module declares tasks with __filename', async (t) => {
  const { triple } = await import('./fixtures/declared.cjs');
  t.is(await runtimeFor(t, 1).spawn(triple, 2), 6);
});

test('a module that evaluates differently on a worker is refused, and no other function runs', async (t) => {
  const runtime = runtimeFor(t, 1, { env: { DECLARE_EXTRA: '1' } });
  await t.throwsAsync(runtime.spawn(shifted), { code: 'ERR_TASK_MISMATCH', message: /shifted/ });
});

test('a task declared inside a function is refused with advice', async (t) => {
  await t.throwsAsync(runtimeFor(t, 1).spawn(declareLate()), { code: 'ERR_TASK_MISMATCH', message: /top level/ });
});

for (const [problem, module, error] of [
  ['has a syntax error', 'data:text/javascript,export default (', { instanceOf: SyntaxError }],
  ['does not exist', fixture('absent.js'), { code: 'ERR_MODULE_NOT_FOUND', message: /absent\.js/ }],
  ['lacks an import', fixture('missing-import.js'), { code: 'ERR_MODULE_NOT_FOUND', message: /no-such-module/ }],
  ['throws', fixture('throws-on-import.js'), { instanceOf: RangeError, message: 'bad configuration' }],
  ['spawns as it is imported', fixture('spawns-on-import.js'), { code: 'ERR_SPAWN_DURING_IMPORT' }],
]) {
  test(`a module that ${problem} rejects each spawn with that error, and restarts no worker`, async (t) => {
    const runtime = runtimeFor(t, 1);
    const thread = await runtime.spawn(tasks.thread);
    const attempt = () => t.throwsAsync(runtime.spawn(tasksFrom(module).default), error);
    await Promise.all(times(3, attempt));
    await attempt();
    t.is(await runtime.spawn(tasks.thread), thread);
  });
}

test('a module that never finishes loading holds up no other task', async (t) => {
  const runtime = runtimeFor(t, 1);
  runtime.spawn(tasksIn('never-loads.js').default).catch(() => {});
  t.is(await runtime.spawn(tasks.fib, 10), 55);
});

/** A module whose first importer is held until `count` threads have arrived. */
function slowModule(t, count) {
  const url = fixture(`slow-to-load.js?${encodeURIComponent(t.title)}`).href;
  const arrivals = counter();
  setEnvironmentData(url, { arrivals, count });
  return { url, arrivals };
}

test('workers load a module at the same time', async (t) => {
  const { url, arrivals } = slowModule(t, 2);
  const runtime = runtimeFor(t, 2);
  await Promise.all(times(2, () => runtime.spawn(tasksFrom(url).default)));
  t.is(arrivals[0], 2);
});

test('no task waits for a worker that is still loading while a loaded one idles', async (t) => {
  const { url, arrivals } = slowModule(t, 3);
  const runtime = runtimeFor(t, 2);
  const ids = await Promise.all(times(50, () => runtime.spawn(tasksFrom(url).default)));
  arrive(arrivals);
  t.is(new Set(ids).size, 1);
});

test('no task waits for a worker that is still starting, though ready does', async (t) => {
  const { url, arrivals } = slowModule(t, 3);
  const runtime = runtimeFor(t, 2, { execArgv: ['--import', url] });
  const countWhenReady = runtime.ready().then(() => arrivals[0]);
  await until(arrivals, 2);
  t.is(await runtime.spawn(tasks.fib, 10), 55);
  arrive(arrivals);
  t.is(await countWhenReady, 3);
});
