import test from 'ava';
import { Runtime, WorkerCrashedError } from 'pilfer';
import { PRESETS } from 'pilfer/lab';
import { counter } from '../runtime/fixtures/rendezvous.js';
import * as tasks from '../runtime/fixtures/tasks.js';
import { fixture, program, runtimeFor, times } from '../runtime/helpers.js';
import { exitWithChildren, orderOfChildren } from './fixtures/tasks.js';

const policyIn = (name) => new URL(`fixtures/${name}.js`, import.meta.url);

const POLICIES = {
  ...Object.fromEntries(Object.keys(PRESETS).map((name) => [name, name])),
  'no stealing': { steal: 'none' },
  'the example': new URL('../../dist/examples/two-choices.js', import.meta.url),
  'random choices': policyIn('erratic'),
};

for (const [name, policy] of Object.entries(POLICIES)) {
  test.serial(`under ${name}, tasks finish, nothing starves and a crash loses nothing`, async (t) => {
    const runtime = runtimeFor(t, 2, { policy });
    const [arrivals, flooding] = times(2, counter);
    t.is(await runtime.spawn(tasks.fib, 18), 2584);
    await Promise.all(times(2, () => runtime.spawn(tasks.meet, arrivals, 2)));
    await runtime.spawn(tasks.floodOverOlderChild);
    const floods = runtime.onEachWorker(tasks.flood, flooding, 1);
    await Promise.all([floods, runtime.spawn(tasks.signal, flooding)]);
    if (policy.steal !== 'none') t.is((await runtime.spawn(tasks.blockOnChildren, 600)).length, 600);

    const ran = () => runtime.metrics().workers.reduce((sum, { tasksRun }) => sum + tasksRun, 0);
    const before = ran();
    await t.throwsAsync(runtime.spawn(exitWithChildren, 600), { instanceOf: WorkerCrashedError });
    await runtime.close();
    t.is(ran() - before, 601);
  });
}

for (const [name, policy, order] of [
  ['no option', undefined, 'dcba'],
  ['a preset', 'go', 'dabc'],
  ['settings', { order: 'oldest' }, 'abcd'],
  ['a URL', policyIn('oldest'), 'abcd'],
  ['a URL in a string', policyIn('oldest').href, 'abcd'],
]) {
  test.serial(`${name} gives the order ${order}, on a replacement worker too`, async (t) => {
    const runtime = runtimeFor(t, 1, { policy });
    await t.throwsAsync(runtime.spawn(tasks.exit));
    // A fairness tick may take the oldest out of turn, so one undisturbed run is what shows the order.
    while ((await runtime.spawn(orderOfChildren, 'abcd')) !== order);
    t.pass();
  });
}

test.serial('a choice that fails is reported once by each worker, and loses no task', async (t) => {
  const { status, stdout, stderr } = await program(async (policy) => {
    const runtime = new Runtime({ workers: 2, policy });
    console.log((await runtime.spawn(tasks.blockOnChildren, 10)).length, await runtime.spawn(tasks.fib, 15));
  }, policyIn('broken'));
  t.deepEqual({ status, stdout }, { status: 0, stdout: '10 610\n' });
  for (const fault of [/Error: mine/g, /order\(\) must .+sideways/g, /steal\(\) must .+NaN/g, /of depthOf must/g]) {
    t.true([1, 2].includes(stderr.match(fault)?.length), `${fault} in ${stderr}`);
  }
});

for (const [what, policy, expected] of [
  ['is missing', policyIn('absent'), /^ERR_MODULE_NOT_FOUND .+absent.js/],
  ['exports no policy', fixture('rendezvous.js'), /^ERR_INVALID_ARG_VALUE .+default export/],
  ['misspells a choice', policyIn('misspelt'), /^ERR_INVALID_ARG_VALUE .+victims is not an option/],
]) {
  test.serial(`spawns reject with the reason if the policy's module ${what}`, async (t) => {
    const { stdout } = await program(async (policy) => {
      await new Runtime({ workers: 1, policy })
        .spawn(tasks.echo)
        .catch(({ code, message }) => console.log(code, message));
    }, policy);
    t.regex(stdout, expected);
  });
}

test('a bad option is refused at once', (t) => {
  for (const [policy, code, message] of [
    ['erlang', 'ERR_INVALID_ARG_VALUE', /'default', 'go', 'tokio', 'rayon', 'global'/],
    ['./policy.js', 'ERR_INVALID_ARG_VALUE', /URL/],
    [() => ({}), 'ERR_INVALID_ARG_TYPE', /URL of a module/],
    [null, 'ERR_INVALID_ARG_TYPE', /options.policy/],
    [{ steal: 'all' }, 'ERR_INVALID_ARG_VALUE', /options.policy.steal/],
    [{ victim: () => 0 }, 'ERR_INVALID_ARG_VALUE', /options.policy.victim/],
    [{ fairnessInterval: 0 }, 'ERR_OUT_OF_RANGE', /fairnessInterval/],
  ]) {
    t.throws(() => new Runtime({ policy }), { code, message });
  }
});
