import { fileURLToPath } from 'node:url';
import test from 'ava';
import { shared, tasksFrom } from 'pilfer';
import { node, printed, program, runtimeFor } from '../runtime/helpers.js';
import { fixture } from './helpers.js';

const pathOf = (name) => fileURLToPath(fixture(name));

async function shareCounter(url, hostImports) {
  const runtimes = [new Runtime({ workers: 2 }), new Runtime({ workers: 1 })];
  if (hostImports === 'first') await import(url);
  await Promise.all(runtimes.map((runtime) => runtime.ready()));
  if (hostImports === 'once started') await import(url);
  const arrivals = counter();
  const creators = await Promise.all([0, 0, 1].map((index) => runtimes[index].spawn(tasksFrom(url).add, arrivals, 3)));
  await Promise.all(runtimes.map((runtime) => runtime.close()));
  const { state } = await import(url);
  console.log(state.total[0], new Set([state.creator, ...creators]).size);
}

for (const hostImports of ['first', 'once started', 'last']) {
  test(`shared gives two runtimes one value when the host imports the module ${hostImports}`, async (t) => {
    t.deepEqual(await program(shareCounter, fixture('counter.js'), hostImports), printed('3 1'));
  });
}

test('a lock at the top level of a task module is refused, with a pointer to shared', async (t) => {
  await t.throwsAsync(runtimeFor(t, 1).spawn(tasksFrom(fixture('unshared.js')).default), {
    code: 'ERR_NOT_SHARED',
    message: /shared\(import\.meta/,
  });
});

test('a module that declares other shared values on a worker is refused', async (t) => {
  await import(fixture('shifted.js'));
  const runtime = runtimeFor(t, 1, { env: { IS_WORKER: 'yes' } });
  await t.throwsAsync(runtime.spawn(tasksFrom(fixture('shifted.js')).default), { code: 'ERR_SHARED_MISMATCH' });
});

test('when a thread fails to create a shared value, the next one does', async (t) => {
  const read = tasksFrom(fixture('fails-to-create.js')).default;
  await t.throwsAsync(runtimeFor(t, 1, { env: { FAULT: 'throw' } }).spawn(read), { message: 'cannot create' });
  t.is(await runtimeFor(t, 1).spawn(read), 'created');
});

test('shared refuses what cannot be shared', (t) => {
  t.throws(() => shared({}, () => 1), { code: 'ERR_INVALID_ARG_TYPE' });
  t.throws(() => shared(import.meta, async () => 1), { code: 'ERR_DATA_CLONE' });
  t.throws(() => shared(import.meta, () => shared(import.meta, () => 1)), { code: 'ERR_SHARED_MISMATCH' });
});

test('a wait keeps the process alive only if another thread could end it', async (t) => {
  const body = async (url) => {
    const channel = new Channel(1);
    new Channel(1).recv();
    await spawn((await import(url)).sendLater, channel, 'late');
    console.log(await channel.recv());
  };
  t.deepEqual(await program(body, fixture('tasks.js')), printed('late'));
});

test('no thread keeps a primitive that has been dropped, or its undelivered messages', async (t) => {
  t.deepEqual(await node('--expose-gc', pathOf('reclaim.js')), printed());
});

test('a channel that is inside another keeps its messages', async (t) => {
  t.deepEqual(await node('--expose-gc', pathOf('keeps.js')), printed(100_000));
});
