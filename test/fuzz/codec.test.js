import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { decodeList, decodeValue } from '../../dist/runtime/codec/decoder.js';
import { Encoder } from '../../dist/runtime/codec/encoder.js';
import { Block } from '../../dist/runtime/codec/format.js';
import { readIntegerList } from '../../dist/runtime/codec/integers.js';
import { Refusal } from '../../dist/runtime/codec/refusal.js';
import { show } from '../../dist/runtime/validate.js';
import { anyLeaf, ERRORS, graphOf, primitive, table } from './arbitraries.js';
import { fuzz } from './fuzz.js';
import { outline } from './outline.js';

const GUARD_WORDS = 3;
const STALE = 0x55555555;

/** Sends a value through memory that has been used before, and is again as soon as it has been read. */
function send(write, read = decodeValue) {
  const encoder = Encoder.acquire();
  try {
    write(encoder);
    const { message } = encoder;
    const block = new Block(new ArrayBuffer((message.length + 2 * GUARD_WORDS) * 4));
    block.words.fill(STALE);
    message.copyTo(block, GUARD_WORDS);
    const guards = [...block.words.subarray(0, GUARD_WORDS), ...block.words.subarray(-GUARD_WORDS)];
    assert.deepEqual(new Set(guards), new Set([STALE]), 'It wrote outside the message');
    const value = read(block, GUARD_WORDS, message);
    block.words.fill(STALE);
    return value;
  } finally {
    encoder.release();
  }
}

const copyOf = (value) => send((encoder) => encoder.value(value));
const sendable = fc.oneof(primitive, anyLeaf, table, { weight: 3, arbitrary: graphOf(anyLeaf, ERRORS) });

class Price {
  total() {}
}
const UNSENDABLE = [() => {}, Symbol('local'), new Price(), new WeakMap(), new Proxy({}, {}), Promise.resolve()];
const tainted = graphOf(fc.oneof(anyLeaf, fc.constantFrom(...UNSENDABLE)), ERRORS);

/** What is at a refusal's path, such as `[0].price["a b"]`. Entries of maps and sets go by their position. */
function follow(root, path) {
  const steps = [...path.matchAll(/\.([\w$]+)|\[(\d+|"(?:[^"\\]|\\.)*")\]/g)];
  const inside = (value) => (value instanceof Map || value instanceof Set ? [...value] : value);
  return steps.reduce((value, [, name, index]) => inside(value)[name ?? JSON.parse(index)], root);
}

fuzz('any value arrives as it was, and is left as it was', 300, [sendable], (value) => {
  const before = outline(value);
  assert.deepEqual(outline(copyOf(value)), before);
  assert.deepEqual(outline(value), before);
});

fuzz('any arguments arrive as they were', 200, [fc.array(fc.oneof(fc.integer(), primitive, anyLeaf))], (args) => {
  const read = (block, at, cargo) => readIntegerList(block.words, at) ?? decodeList(block, at, cargo);
  assert.deepEqual(outline(send((encoder) => encoder.list(args), read)), outline([...args]));
});

fuzz('a getter that sends a value of its own disturbs neither', 60, [sendable, sendable], (outer, inner) => {
  const copy = copyOf({
    before: outer,
    get during() {
      assert.deepEqual(outline(copyOf([inner, outer])), outline([inner, outer]));
      return inner;
    },
    after: outer,
  });
  assert.deepEqual(outline(copy), outline({ before: outer, during: inner, after: outer }));
});

fuzz('a refusal gives the path to what cannot be sent', 100, [tainted], (value) => {
  if (!value.some((item) => UNSENDABLE.includes(item))) return;
  assert.throws(
    () => copyOf(value),
    (refusal) => refusal instanceof Refusal && UNSENDABLE.includes(follow(value, refusal.path)),
  );
});

fuzz('a thrown value arrives with descriptions for what cannot be sent', 100, [tainted], (value) => {
  const described = outline(value, (item) => (UNSENDABLE.includes(item) ? show(item) : undefined));
  assert.deepEqual(outline(send((encoder) => encoder.thrown(value))), described);
});
