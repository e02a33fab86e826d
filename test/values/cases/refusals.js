import assert from 'node:assert/strict';
import { DataCloneError, spawn } from 'pilfer';
import { echo, list, returnAwkward, unsendable, withThrowingGetter } from '../tasks.js';

function refusal(taskName, path) {
  return (error) => {
    assert.ok(error instanceof DataCloneError, error);
    assert.equal(error.code, 'ERR_DATA_CLONE');
    assert.ok(error.message.includes(taskName) && error.message.includes(` ${path} `), error.message);
    return true;
  };
}

// A refused argument starts no task for `call` to wait for, so those use `spawn`.
export default {
  async 'an argument that cannot be sent is refused with its path and the name of its task'(call) {
    for (const [name, make] of Object.entries(unsendable)) {
      await assert.rejects(spawn(list, 1, { price: make() }), refusal('list', 'args[1].price'), name);
    }
    assert.equal(await call(echo, 'alive'), 'alive');
  },

  async 'a result that cannot be sent is refused with its path and the name of its task'(call) {
    for (const name of Object.keys(unsendable)) {
      await assert.rejects(call(returnAwkward, name), refusal('returnAwkward', 'result.rows[1]'), name);
    }
    assert.equal(await call(echo, 'alive'), 'alive');
  },

  async 'a path reads as JavaScript would write it'() {
    const bad = unsendable.function();
    await assert.rejects(spawn(echo, { 'unit price': [{ bad }] }), refusal('echo', 'args[0]["unit price"][0].bad'));
    await assert.rejects(spawn(echo, Object.assign([], { 3: bad })), refusal('echo', 'args[0][3]'));
    await assert.rejects(spawn(echo, new Error('', { cause: bad })), refusal('echo', 'args[0].cause'));
  },

  async 'a getter that throws is the cause of the refusal'(call) {
    const expected = { code: 'ERR_DATA_CLONE', cause: new RangeError('no reading') };
    await assert.rejects(spawn(echo, withThrowingGetter({})), expected);
    await assert.rejects(call(returnAwkward, 'getter'), expected);
  },

  async 'a value nested beyond the stack is refused'() {
    let value = [];
    for (let depth = 0; depth < 100_000; depth++) value = [value];
    await assert.rejects(spawn(echo, value), refusal('echo', 'args'));
  },
};
