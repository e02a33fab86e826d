import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { spawn } from 'pilfer';
import { graphOf, leaf, primitive, table } from '../../fuzz/arbitraries.js';
import { outline } from '../../fuzz/outline.js';
import { echo, list } from '../tasks.js';

async function assertClones(call, value) {
  assert.deepEqual(outline(await call(echo, value)), outline(structuredClone(value)));
}

const holdsFor = (arbitrary, numRuns) => (call) =>
  fc.assert(
    fc.property(arbitrary, (value) => assertClones(call, value)),
    { seed: 1, numRuns },
  );

export default {
  'any primitive or leaf arrives as structuredClone would deliver it': holdsFor(fc.oneof(primitive, leaf), 300),
  'any graph of objects arrives as structuredClone would deliver it': holdsFor(graphOf(leaf), 100),
  'rows of one shape arrive as structuredClone would deliver them': holdsFor(table, 50),

  async 'more shapes than a cache could hold all arrive'(call) {
    const rows = Array.from({ length: 20_000 }, (_, index) => ({ [`key${index}`]: index, next: null }));
    assert.equal(JSON.stringify(await call(echo, rows)), JSON.stringify(rows));
  },

  async 'a vast sparse array and a resizable buffer keep their lengths'(call) {
    await assertClones(call, [new Array(2 ** 32 - 1), new ArrayBuffer(3, { maxByteLength: 9 })]);
  },

  async 'a list a thousand links long arrives'(call) {
    let head = null;
    for (let link = 0; link < 1000; link++) head = { next: head };
    assert.equal(JSON.stringify(await call(echo, head)), JSON.stringify(head));
  },

  async 'arguments keep their number and share their references'(call) {
    const object = {};
    const args = await call(list, object, [object], undefined);
    assert.equal(args.length, 3);
    assert.equal(args[0], args[1][0]);
    assert.notEqual(args[0], object);
    assert.deepEqual(await call(list), []);
  },

  async 'arguments are snapshotted at the call'(call) {
    const value = { rows: [1], small: new Uint8Array(8), medium: new Uint8Array(4096), large: new Uint8Array(2 << 20) };
    const expected = structuredClone(value);
    const result = call(echo, value);
    for (const part of Object.values(value)) part.fill(9);
    assert.deepEqual(await result, expected);
  },

  async 'objects from a vm context arrive as objects of this one'(call) {
    const source =
      '({ a: [1, , {}], b: new Map([[1, new Set([2])]]), c: new Date(5), d: /x/g, e: Int16Array.of(1), f: Object(1n) })';
    await assertClones(call, runInNewContext(source));
  },

  async 'objects that inherit only data, or nothing, arrive with their own fields'(call) {
    for (const prototype of [{ port: 80 }, Object.create(null)]) {
      await assertClones(call, Object.assign(Object.create(prototype), { host: 'a' }));
    }
  },

  async 'process.env arrives as a plain object'(call) {
    assert.deepEqual(Object.keys(await call(echo, process.env)), Object.keys(process.env));
  },

  async 'a named property does not take the place of an index that is not enumerable'(call) {
    for (const [hidden, name] of [
      [0, 'named'],
      [1, 'named'],
      [2, 'named'],
      [0, 3],
      [1, 3],
    ]) {
      const array = Object.assign([1, 2, 3], { name });
      await assertClones(call, Object.defineProperty(array, hidden, { enumerable: false }));
    }
  },

  async 'a getter is read once'(call) {
    for (const target of [{}, [], new Array(1)]) {
      let reads = 0;
      Object.defineProperty(target, 'reads', { enumerable: true, get: () => ++reads });
      assert.equal((await call(echo, target)).reads, 1);
    }
  },

  async 'a getter may spawn in the middle of being sent'(call) {
    const rows = () => Array.from({ length: 40 }, (_, id) => ({ id, name: 'row' }));
    let inner;
    const value = {
      before: rows(),
      get middle() {
        inner = spawn(echo, rows());
        return 1;
      },
      after: rows(),
    };
    assert.deepEqual(await call(echo, value), { before: rows(), middle: 1, after: rows() });
    assert.deepEqual(await inner, rows());
  },
};
