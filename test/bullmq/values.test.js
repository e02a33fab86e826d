import { once } from 'node:events';
import { Channel, DataCloneError, Mutex, Strand, sharedArray, spawn, transfer } from 'pilfer';
import { Encoder } from '../../dist/runtime/codec/encoder.js';
import { hash } from '../../dist/runtime/hash.js';
import { task as unbundledTask } from '../../dist/runtime/tasks/task.js';
import { eventually, queueFor, served, test } from './helpers.js';
import * as tasks from './tasks.js';

/** One of each thing that the format holds. */
function sample() {
  const error = Object.assign(new RangeError('outer', { cause: 7 }), { code: 'E_SAMPLE', stack: 'RangeError: outer' });
  const value = {
    primitives: [undefined, null, false, true, 1, -0, Number.NaN, 2 ** 40, 2n ** 70n, 'é', '\ud800😀'],
    shapes: [{ a: 1 }, { a: 2 }, Object.fromEntries(Array.from({ length: 70 }, (_, index) => [`k${index}`, 0]))],
    sparse: Object.assign(new Array(3), { 1: 'x' }),
    collections: [new Map([[1, 2]]), new Set([3])],
    leaves: [new Date(1e12), new URL('https://example.com/a'), /a/gi, error],
    bytes: [Buffer.from('abc'), Float64Array.of(0.5), Uint8Array.of(9).buffer],
  };
  return Object.assign(value, { self: value });
}

test('values arrive as they do locally', async (t) => {
  t.deepEqual(await served(t).spawn(tasks.echo, sample()), await spawn(tasks.echo, sample()));
});

test('results that JSON would lose, or take for none, are results', async (t) => {
  const producer = served(t);
  for (const value of [undefined, null, 0, false, '']) t.is(await producer.spawn(tasks.echo, value), value);
});

test('arguments are copied at the call, and those marked to move are copied too', async (t) => {
  const bytes = new Uint8Array(2 ** 21).fill(1);
  const copies = served(t).spawn(tasks.list, transfer(bytes), transfer(Uint8Array.of(2).buffer));
  bytes.fill(3);
  const [view, buffer] = await copies;
  t.true(Buffer.alloc(2 ** 21, 1).equals(view));
  t.deepEqual([bytes.length, ...new Uint8Array(buffer)], [2 ** 21, 2]);
});

test('an error keeps its class, message, stack, cause and fields', async (t) => {
  const error = Object.assign(new TypeError('two\npilfer: lines', { cause: new Error('inner') }), { status: 503n });
  const copy = await t.throwsAsync(served(t).spawn(tasks.raise, error), { instanceOf: TypeError });
  t.like(copy, { message: error.message, stack: error.stack, cause: error.cause, status: 503n });
});

test('any thrown value gets through, with a description of what cannot', async (t) => {
  const producer = served(t);
  for (const value of [undefined, null, 'text', { plain: 1 }]) {
    t.deepEqual(await producer.spawn(tasks.raise, value).catch((reason) => ({ reason })), { reason: value });
  }
  const { out } = await t.throwsAsync(producer.spawn(tasks.raiseWithChannel), { message: 'with a handle' });
  t.regex(out, /^Channel/);
});

test('what belongs to one process is refused with its path, and no job is added', async (t) => {
  const queue = queueFor(t);
  const producer = queue.producer();
  for (const [value, reason] of [
    [new Channel(1), 'a Channel exists only in this process'],
    [new Mutex(), 'a Mutex exists only in this process'],
    [tasks.echo, 'a task exists only in this process'],
    [sharedArray(Int32Array, 1), 'a shared array exists only in this process'],
    [new SharedArrayBuffer(1), 'a SharedArrayBuffer exists only in this process'],
    [new Blob([]), 'a Blob exists only in this process'],
    [transfer(new ReadableStream()), 'a ReadableStream exists only in this process'],
    [() => {}, 'it is a function'],
  ]) {
    const message = `Task list: args[1].at cannot be sent to another process: ${reason}`;
    await t.throwsAsync(producer.spawn(tasks.list, 0, { at: value }), { instanceOf: DataCloneError, message });
  }
  await t.throwsAsync(producer.spawn(tasks.echo, Buffer.alloc(2 ** 26)), { message: /64 MiB at most/ });
  await t.throwsAsync(producer.spawn(tasks.thread.with({ strand: new Strand() })), { message: /strand/ });
  t.is(await queue.plain().count(), 0);
});

test('a result that holds a handle is refused with its path', async (t) => {
  await t.throwsAsync(served(t).spawn(tasks.channel), { instanceOf: DataCloneError, message: /result\.out cannot/ });
});

/** Adds a job as some other program might, and resolves to how it ended. */
async function outcomeOf(t, name, data) {
  const queue = queueFor(t);
  const consumer = queue.consumer();
  const ended = Promise.race([once(consumer, 'completed'), once(consumer, 'failed')]);
  await queue.plain().add(name, data);
  const [, outcome] = await ended;
  return outcome;
}

const payloadOf = (words) => ({ version: 1, checksum: hash(words), words });

/** `[sample()]`. If the codec stops reading this, queued jobs would be misread: change FORMAT_VERSION. */
const VERSION_1 = payloadOf(
  [
    'WAAAANYBAACMAgAAcHJpbWl0aXZlcwAA2AIAAAAAAAACAAAABAAAAAYAAAADAAAACAAAAAAAAAAAAACACAAAAAAAAAAAAPh/CAAAAAAAAAAA',
    'AHBCCgAAAIwFAAAxMTgwNTkxNjIwNzE3NDExMzAzNDI0AABMAAAA6QAAAM4AAAAA2D3YAN4AAIwBAABzaGFwZXMAANgAAABWAAAATAAAAGEA',
    'AAADAAAAVgAAAEwAAABhAAAABQAAAJYRAACMAAAAazAAAAEAAACMAAAAazEAAAEAAACMAAAAazIAAAEAAACMAAAAazMAAAEAAACMAAAAazQA',
    'AAEAAACMAAAAazUAAAEAAACMAAAAazYAAAEAAACMAAAAazcAAAEAAACMAAAAazgAAAEAAACMAAAAazkAAAEAAADMAAAAazEwAAEAAADMAAAA',
    'azExAAEAAADMAAAAazEyAAEAAADMAAAAazEzAAEAAADMAAAAazE0AAEAAADMAAAAazE1AAEAAADMAAAAazE2AAEAAADMAAAAazE3AAEAAADM',
    'AAAAazE4AAEAAADMAAAAazE5AAEAAADMAAAAazIwAAEAAADMAAAAazIxAAEAAADMAAAAazIyAAEAAADMAAAAazIzAAEAAADMAAAAazI0AAEA',
    'AADMAAAAazI1AAEAAADMAAAAazI2AAEAAADMAAAAazI3AAEAAADMAAAAazI4AAEAAADMAAAAazI5AAEAAADMAAAAazMwAAEAAADMAAAAazMx',
    'AAEAAADMAAAAazMyAAEAAADMAAAAazMzAAEAAADMAAAAazM0AAEAAADMAAAAazM1AAEAAADMAAAAazM2AAEAAADMAAAAazM3AAEAAADMAAAA',
    'azM4AAEAAADMAAAAazM5AAEAAADMAAAAazQwAAEAAADMAAAAazQxAAEAAADMAAAAazQyAAEAAADMAAAAazQzAAEAAADMAAAAazQ0AAEAAADM',
    'AAAAazQ1AAEAAADMAAAAazQ2AAEAAADMAAAAazQ3AAEAAADMAAAAazQ4AAEAAADMAAAAazQ5AAEAAADMAAAAazUwAAEAAADMAAAAazUxAAEA',
    'AADMAAAAazUyAAEAAADMAAAAazUzAAEAAADMAAAAazU0AAEAAADMAAAAazU1AAEAAADMAAAAazU2AAEAAADMAAAAazU3AAEAAADMAAAAazU4',
    'AAEAAADMAAAAazU5AAEAAADMAAAAazYwAAEAAADMAAAAazYxAAEAAADMAAAAazYyAAEAAADMAAAAazYzAAEAAADMAAAAazY0AAEAAADMAAAA',
    'azY1AAEAAADMAAAAazY2AAEAAADMAAAAazY3AAEAAADMAAAAazY4AAEAAADMAAAAazY5AAEAAACMAQAAc3BhcnNlAABaAAAABwAAAEwAAAAx',
    'AAAATAAAAHgAAADMAgAAY29sbGVjdGlvbnMAmAAAAFwAAAADAAAABQAAAF4AAAAHAAAAjAEAAGxlYXZlcwAAGAEAACAAAAAIAAAAAAAAopQa',
    'bUIiAAAATAUAAGh0dHBzOi8vZXhhbXBsZS5jb20vYQAAAOwBAAD/D1IiAWEDAGQBAACMAgAAUmFuZ2VFcnJvcgAABAAAAEwBAABzdGFjawAA',
    'AEwEAABSYW5nZUVycm9yOiBvdXRlcgAAAAQAAADMAQAAbWVzc2FnZQBMAQAAb3V0ZXIAAAAEAAAATAEAAGNhdXNlAAAADwAAAAYAAAAMAQAA',
    'Y29kZQwCAABFX1NBTVBMRQQAAAAMAQAAbmFtZYwCAABSYW5nZUVycm9yAABMAQAAYnl0ZXMAAADYAAAAKgAAAAcAAABhYmMA6gIAABEAAAAA',
    'AAAAAADgP2YAAAAJAAAADAEAAHNlbGZQAAAA',
  ].join(''),
);

test('a job that was stored in version 1 is still read', async (t) => {
  const queue = queueFor(t);
  const producer = queue.producer();
  const plain = queue.plain();
  const result = producer.spawn(tasks.echo, 'to be replaced');
  const job = await eventually(async () => (await plain.getWaiting())[0]);
  await job.updateData({ args: VERSION_1 });
  queue.consumer();
  t.deepEqual(await result, sample());
});

test('a job that is foreign, newer or damaged fails, and says which', async (t) => {
  for (const [data, message] of [
    [{ width: 640 }, /not written by pilfer\/bullmq/],
    [null, /not written by pilfer\/bullmq/],
    [{ args: { ...VERSION_1, version: 2 } }, /of version 2, and this Pilfer reads 1/],
    [{ args: { ...VERSION_1, words: VERSION_1.words.slice(0, -8) } }, /damaged/],
    [{ args: payloadOf('AwAAAA==') }, /not a list of arguments/],
  ]) {
    t.regex((await outcomeOf(t, 'echo', data)).message, message);
  }
});

test('a job can name no task but those listed, by its name or among its arguments', async (t) => {
  for (const name of ['missing', 'notATask', 'constructor']) {
    t.regex((await outcomeOf(t, name, { args: VERSION_1 })).message, /has no task named/);
  }
  const encoder = Encoder.acquire();
  encoder.value([unbundledTask(import.meta.url.replace('values.test', 'other'), () => {})]);
  const args = payloadOf(Buffer.from(encoder.message.toBuffer(0)).toString('base64'));
  t.regex((await outcomeOf(t, 'echo', { args })).message, /cannot be decoded/);
});
