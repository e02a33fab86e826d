import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { runInNewContext } from 'node:vm';
import { DataCloneError } from 'pilfer';
import { echo, raise, throwAwkward } from '../tasks.js';

/** Boxed, since a rejection may be any value. */
const rejection = (promise) =>
  promise.then(
    () => assert.fail('it did not reject'),
    (reason) => ({ reason }),
  );

async function assertKept(call, error, Class = error.constructor) {
  for (const copy of [await call(echo, error), (await rejection(call(raise, error))).reason]) {
    assert.equal(Object.getPrototypeOf(copy), Class.prototype);
    for (const key of ['name', 'message', 'stack', 'code', 'cause', 'errors']) assert.deepEqual(copy[key], error[key]);
    assert.deepEqual({ ...copy }, { ...error });
  }
}

export default {
  async 'an error keeps its built-in class, message, stack, cause and own fields'(call) {
    const { CompileError, LinkError, RuntimeError } = WebAssembly;
    const classes = [Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
    for (const Class of [...classes, CompileError, LinkError, RuntimeError, DataCloneError]) {
      const error = new Class('outer', { cause: new RangeError('inner') });
      await assertKept(call, Object.assign(error, { status: 503, body: Buffer.from('busy') }));
    }
  },

  async 'an error that wraps others keeps them'(call) {
    await assertKept(call, new AggregateError([new TypeError('a'), 'b'], 'all failed'));
    if (globalThis.SuppressedError) await assertKept(call, new SuppressedError(new Error('a'), 'b', 'both failed'));
  },

  async 'a DOMException keeps its class, name and code'(call) {
    await assertKept(call, new DOMException('too slow', 'TimeoutError'));
    await assertKept(call, AbortSignal.abort().reason);
  },

  async 'a system error keeps its code, errno and path'(call) {
    await assertKept(call, (await rejection(readFile(new URL('missing', import.meta.url)))).reason);
  },

  async 'a subclass of an error arrives as its built-in ancestor, under its own name'(call) {
    class HttpError extends RangeError {
      get name() {
        return 'HttpError';
      }
    }
    await assertKept(call, new HttpError('teapot'), RangeError);
  },

  async "an error is not mistaken for Pilfer's class of the same name"(call) {
    await assertKept(call, new (class QueueFullError extends Error {})('mine'), Error);
  },

  async 'an error from a vm context keeps its class'(call) {
    await assertKept(call, runInNewContext('new TypeError("foreign")'), TypeError);
  },

  async 'a thrown error may hold a cycle and a BigInt'(call) {
    const error = Object.assign(new Error('loop'), { amount: 10n ** 30n });
    error.cause = error;
    const { reason } = await rejection(call(raise, error));
    assert.equal(reason.cause, reason);
    assert.equal(reason.amount, error.amount);
  },

  async 'a thrown value that is not an error is the rejection'(call) {
    for (const value of [null, undefined, 0, 'text', 5n, { status: 404 }]) {
      assert.deepEqual(await rejection(call(raise, value)), { reason: value });
    }
  },

  async 'a thrown value that cannot be sent whole keeps its own message'(call) {
    const message = 'own message';
    await assert.rejects(call(throwAwkward, 'error with a function'), { name: 'TypeError', message, status: 503 });
    await assert.rejects(call(throwAwkward, 'error with a getter'), { name: 'TypeError', message });
    await assert.rejects(call(throwAwkward, 'instance with a message'), { message });
  },

  async 'a thrown function or symbol rejects with its description'(call) {
    await assert.rejects(call(throwAwkward, 'function'), /callback/);
    await assert.rejects(call(throwAwkward, 'symbol'), /mark/);
  },
};
