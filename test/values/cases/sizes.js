import assert from 'node:assert/strict';
import { echo } from '../tasks.js';

const KIB = 1024;
const around = (size, reach, step) =>
  Array.from({ length: (2 * reach) / step + 1 }, (_, at) => size - reach + at * step);

/** Either side of each size at which a payload changes its place or the way that it is copied. */
const SIZES = [
  ...around(150, 150, 1),
  ...[KIB, 4 * KIB, 16 * KIB, 256 * KIB].flatMap((size) => around(size, 24, 3)),
  ...around(1024 * KIB, 20, 4),
];

export default {
  async 'bytes and strings of every size around a boundary arrive intact'(call) {
    for (const size of SIZES) {
      const bytes = Buffer.alloc(size, `${size}é`);
      assert.ok(bytes.equals(await call(echo, bytes)), `${size} bytes`);
      for (const string of [bytes.toString('latin1'), bytes.toString('utf16le')]) {
        assert.ok(string === (await call(echo, string)), `a string of ${size} bytes`);
      }
    }
  },
};
