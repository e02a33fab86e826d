import test from 'ava';
import { program } from '../runtime/helpers.js';

for (const [bytes, count] of [
  [2 ** 17, 64],
  [2 ** 23, 1],
]) {
  test(`shared buffers of ${bytes} bytes take no ballast from the allocator`, async (t) => {
    const { stdout, stderr } = await program(
      (bytes, count) => {
        const before = process.memoryUsage().arrayBuffers;
        const arrays = Array.from({ length: count }, () => sharedArray(Uint8Array, bytes));
        console.log((process.memoryUsage().arrayBuffers - before) / (arrays.length * bytes));
      },
      bytes,
      count,
    );
    // Node counts what it takes from `malloc`: the buffers themselves, and nothing more.
    t.true(Number.parseFloat(stdout) < 1.5, stdout + stderr);
  });
}
