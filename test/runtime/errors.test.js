import test from 'ava';
import { DataCloneError, spawn } from 'pilfer';
import * as tasks from './fixtures/tasks.js';
import { program, runtimeFor } from './helpers.js';

/** What is thrown, seen after a plain throw, a throw after an await, and a throw in a child. */
async function reasons(kind) {
  const ways = [spawn(tasks.fail, kind), spawn(tasks.failLater, kind), spawn(tasks.relay, tasks.fail, kind)];
  return (await Promise.allSettled(ways)).map((outcome) => ('reason' in outcome ? outcome.reason : outcome));
}

test("an error keeps its class, fields and the task's stack", async (t) => {
  for (const error of await reasons('error')) {
    t.true(error instanceof RangeError);
    t.like(error, { message: 'mine', code: 'E_MINE', cause: 'why' });
    t.regex(error.stack, /fixtures\/tasks\.js:\d+/);
  }
});

for (const kind of ['cycle', 'BigInt', 'function', 'function in a plain object']) {
  test(`a thrown value that holds a ${kind} rejects with its own message`, async (t) => {
    for (const error of await reasons(kind)) t.is(error.message, 'mine');
  });
}

for (const [kind, value] of Object.entries({ null: null, undefined: undefined, string: 'mine' })) {
  test(`a thrown ${kind} is the reason for the rejection`, async (t) => {
    t.deepEqual(await reasons(kind), [value, value, value]);
  });
}

for (const [what, args, message] of [
  ['an argument', [tasks.echo, { callback() {} }], /echo.*args\[0\]\.callback/],
  ['a result', [tasks.returnFunction], /returnFunction.*result\.callback/],
  ["a child's result", [tasks.relay, tasks.returnFunction], /returnFunction.*result\.callback/],
]) {
  test(`${what} that cannot be cloned rejects that one spawn, naming the task, and the worker lives`, async (t) => {
    const runtime = runtimeFor(t, 1);
    const before = runtime.spawn(tasks.thread);
    await t.throwsAsync(runtime.spawn(...args), { name: 'DataCloneError', code: 'ERR_DATA_CLONE', message });
    t.is(await runtime.spawn(tasks.thread), await before);
  });
}

test("an error of Pilfer's own is an instance of its class, whichever thread raised it", async (t) => {
  await t.throwsAsync(spawn(tasks.echo, Symbol()), { instanceOf: DataCloneError });
  await t.throwsAsync(spawn(tasks.returnFunction), { instanceOf: DataCloneError });
});

test('a rejection that a task leaves unhandled is printed, and fails no task', async (t) => {
  const { status, stderr } = await program(() => spawn(tasks.leaveRejection));
  t.is(status, 0);
  t.regex(stderr, /Unhandled rejection.*stray/);
});
