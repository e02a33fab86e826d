import test from 'ava';
import { Channel, Strand, spawnBlocking, tasksFrom, transfer } from 'pilfer';
import { countOf } from '../runtime/fixtures/rendezvous.js';
import { tasksIn } from '../runtime/helpers.js';
import { poolFor } from './helpers.js';
import * as tasks from './tasks.js';

test('values, bound arguments and task-locals arrive as they do with spawn', async (t) => {
  const { run } = poolFor(t);
  const values = [Buffer.from('abc'), new URL('https://example.com/'), new Map([[1n, -0]])];
  t.deepEqual(await run(tasks.echo, ...values), values);
  t.deepEqual(await run(tasks.echo.bind([1], [2]).bind(3), 4), [[1], [2], 3, 4]);
  t.is(await tasks.requestId.run('a1', () => run(tasks.relay, tasks.readLocal)), 'a1');
  t.is(await run(tasks.readLocal), undefined);
  t.deepEqual(await run(tasksFrom(new URL('tasks.js', import.meta.url)).echo, 5), [5]);

  const bytes = new Uint8Array(4 << 20).fill(7);
  const moved = run(tasks.giveBack, transfer(bytes));
  t.is(bytes.length, 0);
  t.is((await moved).at(-1), 7);
});

test('channels and shared values are the same ones on a blocking thread', async (t) => {
  const { run } = poolFor(t);
  const channel = new Channel(1);
  const large = 'x'.repeat(1 << 20);
  await Promise.all([run(tasks.send, channel, large), run(tasks.count), run(tasks.count)]);
  t.true((await channel.recv()) === large);
  t.is(countOf(tasks.tally.count), 2);
});

test('errors follow the rules of spawn, and leave the thread alive', async (t) => {
  const { run } = poolFor(t);
  const thread = await run(tasks.whichThread);
  await t.throwsAsync(run(tasks.fail), { instanceOf: RangeError, code: 'E_FAR', message: 'too far' });
  await t.throwsAsync(run(tasks.echo, { f() {} }), { code: 'ERR_DATA_CLONE', message: /echo.*args\[0\]\.f/ });
  await t.throwsAsync(run(tasks.unsendable), { code: 'ERR_DATA_CLONE', message: /result\.callback/ });
  await t.throwsAsync(run(tasksIn('missing-import.js').default), { code: 'ERR_MODULE_NOT_FOUND' });
  t.is(await run(tasks.whichThread), thread);
});

test('what makes no sense on a blocking thread is refused', async (t) => {
  const { run } = poolFor(t);
  await t.throwsAsync(
    spawnBlocking(() => {}),
    { code: 'ERR_INVALID_ARG_TYPE' },
  );
  for (const [name, value] of Object.entries({ key: 0, priority: 'high', strand: new Strand() })) {
    await t.throwsAsync(run(tasks.echo.with({ [name]: value })), {
      code: 'ERR_INVALID_ARG_VALUE',
      message: new RegExp(name),
    });
  }
  t.deepEqual(await run(tasks.useWorkers), ['ERR_SPAWN_FROM_BLOCKING', 'ERR_SPAWN_FROM_BLOCKING']);
  t.throws(() => poolFor(t, { blocking: { maxThreads: 0 } }), { message: /blocking\.maxThreads/ });
});
