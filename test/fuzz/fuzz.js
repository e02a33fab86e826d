import test from 'ava';
import * as fc from 'fast-check';

const { FUZZ_SECONDS, FUZZ_SEED } = process.env;
const GRACE_MS = 60_000;

/** Tests a property on the same few inputs each time, or on new ones for `FUZZ_SECONDS`. A failure gives its seed. */
export function fuzz(title, numRuns, arbitraries, holds) {
  test.serial(title, async (t) => {
    const seed = Number(FUZZ_SEED ?? (FUZZ_SECONDS === undefined ? 1 : Date.now()));
    const ms = Number(FUZZ_SECONDS ?? 0) * 1000;
    const length = ms > 0 ? { numRuns: Infinity, plugins: [fc.interruptAfterTimeLimit(ms)] } : { numRuns };
    t.timeout(ms + GRACE_MS);
    let runs = 0;
    const property = fc.property(...arbitraries, (...inputs) => {
      runs++;
      return holds(...inputs.slice(0, arbitraries.length));
    });
    await t.notThrowsAsync(fc.assert(property, { seed, ...length }));
    if (ms > 0) t.log(`${runs} inputs from seed ${seed}`);
  });
}
