import { setTimeout } from 'node:timers/promises';
import test from 'ava';
import { parallel } from 'pilfer';
import { counter, countOf } from '../runtime/fixtures/rendezvous.js';
import { runtimeFor } from '../runtime/helpers.js';
import * as tasks from './tasks.js';

/** Counts up for ever, after `head`. */
function endless(...head) {
  const source = {
    read: 0,
    isClosed: false,
    *[Symbol.iterator]() {
      try {
        for (; ; source.read++) yield head[source.read] ?? source.read;
      } finally {
        source.isClosed = true;
      }
    },
  };
  return source;
}

for (const ordered of [true, false]) {
  test(`an endless input is read only a little ahead of a slow consumer (ordered: ${ordered})`, async (t) => {
    const echo = tasks.echo.with({ runtime: runtimeFor(t, 2) });
    for (const [concurrency, lead, length] of [
      [undefined, 70_000, 120_000],
      [2, 8, 100],
    ]) {
      const source = endless();
      let consumed = 0;
      for await (const _ of parallel.stream(source, echo, { ordered, concurrency })) {
        if (++consumed % (length / 4) !== 0) continue;
        await setTimeout(20);
        t.true(source.read - consumed <= lead);
        if (consumed === length) break;
      }
      t.true(source.isClosed);
    }
  });
}

test('an unordered stream passes a stuck item, and break cancels that', async (t) => {
  const counters = { started: counter(), stopped: counter() };
  const stall = tasks.stall.with({ runtime: runtimeFor(t, 2) }).bind(counters);
  for await (const { index } of parallel.stream(endless('stuck'), stall, { ordered: false })) if (index > 500) break;
  t.is(countOf(counters.stopped), 1);
});

test('an ordered stream stops reading behind a stuck item', async (t) => {
  const stall = tasks.stall.with({ runtime: runtimeFor(t, 2) }).bind({ started: counter(), stopped: counter() });
  const source = endless('stuck');
  const results = parallel.stream(source, stall, { concurrency: 4, signal: AbortSignal.timeout(300) });
  await t.throwsAsync(results.next(), { any: true, name: 'TimeoutError' });
  t.true(source.read <= 16 && source.isClosed);
});

test('a source that stalls holds back neither its earlier items nor a break', async (t) => {
  async function* stalls() {
    for (let n = 0; n < 5000; n++) yield n;
    await new Promise(() => {});
  }
  let count = 0;
  for await (const _ of parallel.stream(stalls(), tasks.echo.with({ runtime: runtimeFor(t, 2) }))) {
    if (++count === 5000) break;
  }
  t.is(count, 5000);
});

test('closing the runtime fails a stream', async (t) => {
  const runtime = runtimeFor(t, 2);
  const consume = async () => {
    for await (const { index } of parallel.stream(endless(), tasks.echo.with({ runtime }))) {
      if (index === 0) await runtime.close({ timeout: 0 });
    }
  };
  await t.throwsAsync(consume, { code: 'ERR_RUNTIME_CLOSED' });
});
