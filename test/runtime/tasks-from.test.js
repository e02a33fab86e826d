import { threadId } from 'node:worker_threads';
import test from 'ava';
import { Runtime, spawn, spawnBlocking, tasksFrom } from 'pilfer';
import Piscina from 'piscina';
import Tinypool from 'tinypool';
import { fixture, fixturePath, runtimeFor, tasksIn } from './helpers.js';

test("an ES module's exports are tasks, and the caller never loads it", async (t) => {
  const plain = tasksIn('plain.js');
  t.is(await spawn(plain.default, 1), 2);
  t.not(await spawn(plain.thread), threadId);
  t.is(globalThis.plainModuleWasLoaded, undefined);
  t.throws(() => plain.default.fn, { code: 'ERR_TASK_NOT_LOADED' });
});

test("a CommonJS module's exports are tasks, even those assigned dynamically", async (t) => {
  t.is(await spawn(tasksIn('plain.cjs').default, 1), 2);
  t.is(await spawn(tasksIn('plain.cjs').double, 4), 8);
});

test('a default export that was transpiled to CommonJS is found', async (t) => {
  t.is(await spawn(tasksIn('transpiled.cjs').default, 1), 2);
});

test('a default export may be a promise for the function', async (t) => {
  for (const file of ['promised.js', 'promised.cjs']) t.is(await spawn(tasksIn(file).default, 1), 2);
});

test('an export that is already a task runs, and can be bound', async (t) => {
  t.is(await spawn(tasksIn('tasks.js').add.bind(1), 2), 3);
});

test('the module may be named by URL or absolute path, and nothing else', async (t) => {
  for (const module of [fixture('plain.js').href, fixturePath('plain.js')]) {
    t.is(await spawn(tasksFrom(module).default, 1), 2);
  }
  t.throws(() => tasksFrom('./plain.js'), { instanceOf: TypeError, message: /URL or an absolute path/ });
});

test('the tasks can be returned from an async function', async (t) => {
  const plain = tasksIn('plain.js');
  t.true((await Promise.resolve(plain)) === plain);
});

test('an export that is missing or no function is refused by name', async (t) => {
  for (const name of ['missing', 'notAFunction']) {
    await t.throwsAsync(spawn(tasksIn('plain.js')[name]), { code: 'ERR_TASK_NOT_FOUND', message: new RegExp(name) });
  }
});

for (const [Pool, file] of [
  [Piscina, 'piscina-worker.cjs'],
  [Tinypool, 'tinypool-worker.js'],
]) {
  test(`a ${Pool.name} worker file behaves as it does in ${Pool.name}, move and workerData included`, async (t) => {
    const workerData = { dialect: 'en-GB' };
    const pool = new Pool({ filename: fixture(file).href, minThreads: 1, maxThreads: 1, workerData });
    t.teardown(() => pool.destroy());
    const runtime = runtimeFor(t, 1, { workerData });
    const inPool = (name, argument) => pool.run(argument, { name });
    const inPilfer = (name, argument) => runtime.spawn(tasksIn(file)[name], argument);
    for (const run of [inPool, inPilfer]) {
      t.is(await run('default', { a: 4, b: 6 }), 10);
      t.deepEqual(await run('fill', 3), Uint8Array.of(7, 7, 7));
      t.is(await run('lengthLeft'), 0);
      t.deepEqual(await run('whenLoaded'), { isWorkerThread: true, workerData });
    }
    const blocking = await spawnBlocking(tasksIn(file).whenLoaded.with({ runtime }));
    t.deepEqual(blocking, { isWorkerThread: true, workerData });
  });
}

test("the workerData of node:worker_threads is the runtime's option, and never Pilfer's own", async (t) => {
  const { default: read } = tasksFrom(
    `data:text/javascript,import { workerData } from 'node:worker_threads'; export default () => workerData`,
  );
  t.is(await runtimeFor(t, 1).spawn(read), undefined);
  t.deepEqual(await runtimeFor(t, 1, { workerData: [1] }).spawn(read), [1]);
});

test('workerData that cannot be copied is refused by name', (t) => {
  t.throws(() => new Runtime({ workerData: () => {} }), { code: 'ERR_DATA_CLONE', message: /options\.workerData/ });
});

test("tinypool's workerId counts the workers from 1", async (t) => {
  t.deepEqual(await runtimeFor(t, 2).onEachWorker(tasksIn('tinypool-worker.js').id), [1, 2]);
});
