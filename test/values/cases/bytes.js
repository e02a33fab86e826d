import assert from 'node:assert/strict';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { sharedArray, spawn, transfer } from 'pilfer';
import { echo, fill, list, moveBack, post } from '../tasks.js';

const counting = (length) => Uint8Array.from({ length }, (_, index) => index);

export default {
  async 'a Buffer stays a Buffer and a Uint8Array a Uint8Array'(call) {
    const value = [Buffer.from('text'), Buffer.alloc(0), counting(3)];
    assert.deepEqual(await call(echo, value), value);
  },

  async 'a view carries only its own bytes, even when marked to move'(call) {
    const { buffer } = counting(64);
    for (const view of [new Uint16Array(buffer, 6, 3), new DataView(buffer, 1, 5), Buffer.from(buffer, 3, 7)]) {
      for (const copy of [await call(echo, view), await call(echo, transfer(view))]) {
        assert.deepEqual(copy, view);
        assert.equal(copy.buffer.byteLength, view.byteLength);
      }
    }
    assert.deepEqual(new Uint8Array(buffer), counting(64));
  },

  async 'a pooled Buffer arrives alone and leaves its neighbours intact'(call) {
    for (const mark of [(buffer) => buffer, transfer, (buffer) => transfer(buffer, [buffer.buffer])]) {
      const [before, pooled, after] = ['before', 'pooled', 'after'].map((word) => Buffer.from(word));
      const copy = await call(echo, mark(pooled));
      assert.equal(Buffer.from(copy.buffer).toString(), 'pooled');
      assert.equal(`${before} ${after}`, 'before after');
    }
  },

  async 'a transferred buffer leaves at the call and can be moved back, again and again'(call) {
    for (const length of [0, 1, 8192, 2 << 20]) {
      let bytes = Buffer.alloc(length, 'abc');
      for (let trip = 0; trip < 2; trip++) {
        const result = call(moveBack, transfer({ deep: [bytes] }));
        assert.equal(bytes.length, 0);
        [bytes] = (await result).deep;
        assert.deepEqual(bytes, Buffer.alloc(length, 'abc'));
      }
    }
  },

  async 'a copy that has arrived can be transferred'(call) {
    const copy = await call(echo, Buffer.from('text'));
    assert.equal(String(await call(echo, transfer(copy))), 'text');
    assert.equal(copy.length, 0);
  },

  async 'only what is marked and listed moves'(call) {
    const [listed, unlisted, unmarked] = [counting(4), counting(4), counting(4)];
    await call(list, transfer({ listed, unlisted }, [listed.buffer]), unmarked);
    assert.deepEqual([listed.length, unlisted.length, unmarked.length], [0, 4, 4]);
  },

  async 'views of a moved buffer still share it'(call) {
    const { buffer } = counting(8);
    const views = [new Uint8Array(buffer, 2, 2), new Uint16Array(buffer), buffer];
    const [part, whole, moved] = await call(moveBack, transfer(views, [buffer]), [buffer]);
    assert.ok(part.buffer === moved && whole.buffer === moved);
    assert.deepEqual([...part], [2, 3]);
  },

  async 'a refused spawn moves nothing'() {
    const bytes = counting(4);
    await assert.rejects(spawn(list, transfer(bytes), Symbol()), { code: 'ERR_DATA_CLONE' });
    assert.equal(bytes.length, 4);
  },

  async "WebAssembly's memory stays intact when it is marked to move"() {
    const bytes = new Uint8Array(new WebAssembly.Memory({ initial: 1 }).buffer).fill(3);
    await assert.rejects(spawn(echo, transfer(bytes)), { code: 'ERR_DATA_CLONE' });
    assert.equal(bytes.length, 65_536);
  },

  async 'a port still works after moving there and back'(call) {
    const { port1, port2 } = new MessageChannel();
    await call(post, transfer(await call(moveBack, transfer(port1))), 'hello');
    assert.deepEqual(await once(port2, 'message'), ['hello']);
    port2.close();
  },

  async 'a web stream still flows after moving there and back'(call) {
    const stream = new ReadableStream({
      start(controller) {
        controller.enqueue('flow');
        controller.close();
      },
    });
    assert.equal(await text(await call(moveBack, transfer(stream))), 'flow');
  },

  async 'a view of a shared buffer stays shared in both directions'(call) {
    const numbers = sharedArray(Float64Array, [1, 2, 3, 4]);
    const returned = await call(fill, numbers.subarray(1, 3), 9);
    returned[1] = 8;
    assert.deepEqual([...numbers], [1, 9, 8, 4]);
  },

  async 'shared, moved and copied buffers travel together at any depth'(call) {
    const shared = new SharedArrayBuffer(4);
    const value = new Map([['all', [shared, Buffer.from(shared), transfer(counting(2)), Buffer.alloc(2 << 20, 1)]]]);
    const [buffer, view, moved, copied] = (await call(echo, value)).get('all');
    view[0] = 5;
    assert.equal(new Uint8Array(shared)[0], 5);
    assert.equal(view.buffer, buffer);
    assert.deepEqual([moved, copied], [counting(2), Buffer.alloc(2 << 20, 1)]);
  },
};
