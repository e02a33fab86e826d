import assert from 'node:assert/strict';
import { createSecretKey } from 'node:crypto';
import { sharedArray } from 'pilfer';
import { apply, echo, fill, isNewCopy, list } from '../tasks.js';

const WORKERS = 2;

async function assertAtMostOneCopyEach(callOnce) {
  let copies = 0;
  for (let round = 0; round < 20; round++) copies += await callOnce();
  assert.ok(copies <= WORKERS, `${copies} copies`);
}

export default {
  async 'a URL stays a URL'(call) {
    const url = new URL('file:///a%20b?c=d#e');
    const [copy] = await call(echo, [url]);
    assert.ok(copy instanceof URL);
    assert.equal(copy.href, url.href);
  },

  async 'a Blob, a KeyObject and a WebAssembly.Module arrive in working order'(call) {
    const key = createSecretKey(Buffer.from('secret'));
    const module = new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
    const value = { blob: new Blob(['text'], { type: 'text/plain' }), key, module };
    for (const copy of [await call(echo, value), await call(echo.bind(value))]) {
      assert.deepEqual([copy.blob.type, await copy.blob.text()], ['text/plain', 'text']);
      assert.ok(copy.key.equals(key));
      assert.ok(new WebAssembly.Instance(copy.module));
    }
  },

  async 'a task travels as a value at any depth'(call) {
    const copy = await call(echo, { steps: new Map([['first', [list, list.bind(1, { two: 2 })]]]) });
    const [plain, bound] = copy.steps.get('first');
    assert.deepEqual(await call(plain, 1), [1]);
    assert.deepEqual(await call(apply, bound, 3), [1, { two: 2 }, 3]);
    assert.deepEqual(await call(apply.bind(apply.bind(bound)), 4), [1, { two: 2 }, 4]);
  },

  async 'bound arguments come first, in the order that they were bound'(call) {
    const bound = list.bind(1).bind([2]).bind('three').bind([4]).bind(5);
    assert.deepEqual(await call(bound, 6), [1, [2], 'three', [4], 5, 6]);
  },

  async 'bound arguments are snapshotted by bind'(call) {
    const words = ['kept'];
    const bound = echo.bind(words);
    words.push('late');
    assert.deepEqual(await call(bound), ['kept']);
  },

  async 'a bound shared array stays shared'(call) {
    const [bound, passed] = [sharedArray(Int32Array, 1), sharedArray(Int32Array, [2])];
    await call(fill.bind(bound), 7);
    assert.deepEqual(await call(list.bind(bound), passed), [bound, passed]);
    assert.equal(bound[0], 7);
  },

  async 'bound arguments are sent once to each worker'(call) {
    const bound = isNewCopy.bind({ table: 'large' });
    await assertAtMostOneCopyEach(() => call(bound));
  },

  async 'bound arguments are sent once to each worker when their task is itself an argument'(call) {
    const bound = isNewCopy.bind({ table: 'large' });
    await assertAtMostOneCopyEach(() => call(apply, bound));
  },
};
