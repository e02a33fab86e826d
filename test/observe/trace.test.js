import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { Runtime, tasksFrom } from 'pilfer';
import { connect, listen } from 'pilfer/net';
import { counter, until } from '../runtime/fixtures/rendezvous.js';
import * as tasks from '../runtime/fixtures/tasks.js';
import { fixture, node, printed, program, runtimeFor } from '../runtime/helpers.js';
import { eventually, named, readTrace, startsOf, tracePath } from './helpers.js';
import { computeLater, parent, reply, sleeper } from './tasks.js';

async function traceOf(t, workers, body) {
  const trace = tracePath(t);
  const runtime = runtimeFor(t, workers, { trace });
  await body(runtime);
  await runtime.close({ timeout: 0 });
  return { ...readTrace(trace), metrics: runtime.metrics() };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

test('every task has a span on its worker, and an arrow from its spawner', async (t) => {
  const trace = await traceOf(t, 2, (runtime) => runtime.spawn(tasks.fib, 16));
  t.is(startsOf(trace, 'fib').length, trace.metrics.spawned);
  for (const [worker, { tasksRun }] of trace.metrics.workers.entries()) {
    t.is(startsOf(trace, 'fib').filter(({ track }) => track === `worker ${worker}`).length, tasksRun);
  }
  const [first, ...rest] = trace.arrows;
  t.like(first, { from: { track: 'host', name: 'spawn' }, to: { name: 'fib' } });
  t.is(rest.length, trace.metrics.spawned - 1);
  t.true(rest.every(({ from, to }) => from.name === 'fib' && to.cat === 'start' && to.args.queuedUs >= 0));
  t.true(trace.spans.every(({ end }) => end < Infinity));
});

test('an arrow leaves the span of the very task that spawned', async (t) => {
  const { arrows } = await traceOf(t, 1, (runtime) => runtime.spawn(parent));
  t.deepEqual(
    arrows.map(({ from, to }) => `${from.name} > ${to.name}`),
    ['spawn > parent', 'parent > busy'],
  );
});

test('what a task computes after an await is its own, whatever else is suspended', async (t) => {
  const trace = await traceOf(t, 1, (runtime) =>
    Promise.all([runtime.spawn(computeLater, 20), runtime.spawn(sleeper, 5)]),
  );
  const [start, ...resumed] = named(trace.spans, 'computeLater');
  t.true(resumed.every(({ cat, args }) => cat === 'resume' && args.task === start.args.task));
  t.true(resumed.some(({ start, end }) => end - start >= 20_000));
});

test('steals name their victim, and they and parks agree with the metrics', async (t) => {
  const trace = await traceOf(t, 2, async (runtime) => {
    await runtime.spawn(tasks.blockOnChildren, 10);
    await eventually(() => runtime.metrics().workers.every(({ parks }) => parks > 0));
  });
  const [{ track: victim }] = startsOf(trace, 'blockOnChildren');
  const steals = named(trace.marks, 'steal');
  t.deepEqual(trace.tracks, ['host', 'worker 0', 'worker 1']);
  t.true(steals.length > 0 && steals.every(({ track, args }) => track !== victim && `worker ${args.from}` === victim));
  t.is(sum(steals.map(({ args }) => args.tasks)), sum(trace.metrics.workers.map(({ steals }) => steals)));
  t.true(named(trace.spans, 'parked').length > 0);
});

test('polls are shown, and the tasks that they start', async (t) => {
  const trace = await traceOf(t, 1, async (runtime) => {
    const listener = await listen({ port: 0 });
    listener.serve(reply.with({ runtime }));
    const socket = await connect(listener.address);
    await socket.write('ping');
    await socket.read();
    socket.close();
  });
  const [served] = startsOf(trace, 'reply');
  t.true(named(trace.spans, 'poll').some(({ end }) => end < served.start));
});

test('a name stays text', async (t) => {
  const url = new URL('names.cjs', import.meta.url);
  const [name] = Object.keys((await import(url)).default);
  const { spans } = await traceOf(t, 1, (runtime) => runtime.spawn(tasksFrom(url)[name]));
  t.is(spans.find(({ cat }) => cat === 'start').label, `${name.toWellFormed()} (names.cjs)`);
});

test('a crash ends its task, and the replacement carries on in the same track', async (t) => {
  const trace = await traceOf(t, 1, async (runtime) => {
    await t.throwsAsync(runtime.spawn(tasks.exit), { code: 'ERR_WORKER_CRASHED' });
    await runtime.spawn(tasks.echo);
  });
  const [[exit], [crash], [echo]] = [startsOf(trace, 'exit'), named(trace.marks, 'crash'), startsOf(trace, 'echo')];
  t.true(exit.args.unfinished);
  t.true(exit.end < crash.at && crash.at < echo.start);
  t.is(echo.track, exit.track);
});

test('a task that close gives up on is shown as unfinished', async (t) => {
  const trace = await traceOf(t, 1, async (runtime) => {
    const started = counter();
    runtime.spawn(tasks.spin, started).catch(() => {});
    await until(started, 1);
  });
  t.true(startsOf(trace, 'spin')[0].args.unfinished);
});

for (const [ending, status] of Object.entries({ '': 0, 'process.exit(3)': 3, 'throw 1': 1 })) {
  test(`the trace is complete when the program ends by ${ending || 'itself'}`, async (t) => {
    const path = tracePath(t);
    const body = `async (trace) => { configure({ trace, workers: 2 }); await spawn(tasks.fib, 15); ${ending} }`;
    t.like(await program(body, path), { status });
    t.is(startsOf(readTrace(path), 'fib').length, 1973);
  });
}

test('a program that is killed leaves a trace, with the task that it was stuck in', async (t) => {
  const path = tracePath(t);
  const ended = program(async (trace) => {
    configure({ trace, workers: 1 });
    spawn(tasks.spin, counter());
    const { readFileSync } = await import('node:fs');
    setInterval(() => readFileSync(trace, 'utf8').includes('"spin') && process.kill(process.pid, 'SIGKILL'), 5);
  }, path);
  await once(ended.child, 'exit');
  t.like(startsOf(readTrace(path), 'spin'), [{ end: Infinity }]);
});

test('when the host falls behind, the oldest events go and the gap is marked', async (t) => {
  const path = tracePath(t);
  const result = await program(async (trace) => {
    configure({ trace, workers: 1 });
    const done = counter();
    await spawn(tasks.signal, counter());
    const ended = spawn(tasks.fibThenSignal, 25, done);
    blockUntil(done, 1);
    await ended;
    await spawn(tasks.echo);
  }, path);
  t.deepEqual(result, printed());
  const trace = readTrace(path);
  t.true(named(trace.marks, 'events lost')[0].args.count > 0);
  t.is(startsOf(trace, 'echo').length, 1);
});

test('a bad path is refused with its cause', async (t) => {
  for (const trace of [true, '', 3])
    t.throws(() => new Runtime({ trace }), { message: /options.trace must be the path/ });
  const missing = join(tracePath(t), 'trace.json');
  await t.throwsAsync(runtimeFor(t, 1, { trace: missing }).spawn(tasks.echo), {
    code: 'ENOENT',
    message: /trace.json/,
  });
});

test('two runtimes cannot write one file at once', async (t) => {
  const trace = tracePath(t);
  const [first, second] = [runtimeFor(t, 1, { trace }), runtimeFor(t, 1, { trace })];
  t.false(existsSync(trace));
  await first.spawn(tasks.echo);
  await t.throwsAsync(second.spawn(tasks.add), { code: 'ERR_INVALID_ARG_VALUE', message: /another runtime/ });
  await first.close();
  await second.spawn(tasks.add);
  await second.close();
  t.is(startsOf(readTrace(trace), 'add').length, 1);
});

test('a full disk stops the trace, leaves it whole and spares the program', async (t) => {
  const path = tracePath(t);
  const body = async (trace, url) => {
    const { default: fs } = await import('node:fs');
    const { writeSync } = fs;
    fs.writeSync = (descriptor, bytes, offset, length, position) => {
      if (position >= 10_000) throw new Error('ENOSPC');
      return writeSync(descriptor, bytes, offset, Math.min(length, 10_000 - position), position);
    };
    // Only now, since Pilfer keeps the functions that it finds as it loads.
    const { configure, spawn } = await import('pilfer');
    configure({ trace, workers: 1 });
    console.log(await spawn((await import(url)).fib, 15));
  };
  const source = `await (${body})(...${JSON.stringify([path, fixture('tasks.js')])})`;
  const result = await node('--input-type=module', '--eval', source);
  t.deepEqual(result, { ...printed(610), stderr: `Pilfer has stopped writing its trace to ${path}: ENOSPC\n` });
  t.true(readTrace(path).tracks.includes('host'));
});
