import test from 'ava';
import fc from 'fast-check';

const { FUZZ_SECONDS, FUZZ_SEED } = process.env;
const GRACE_MS = 60_000;

/** Tests a property on the same few inputs each time, or on new ones for `FUZZ_SECONDS`. A failure gives its seed. */
export function fuzz(title, numRuns, arbitraries, holds) {
  test.serial(title, async (t) => {
    const seed = Number(FUZZ_SEED ?? (FUZZ_SECONDS === undefined ? 1 : Date.now()));
    const ms = Number(FUZZ_SECONDS ?? 0) * 1000;
    const length = ms > 0 ? { numRuns: Infinity, interruptAfterTimeLimit: ms } : { numRuns };
    t.timeout(ms + GRACE_MS);
    const property = fc.asyncProperty(...arbitraries, async (...inputs) => holds(...inputs));
    const report = await fc.check(property, { seed, ...length, includeErrorInReport: true });
    t.false(report.failed, fc.defaultReportMessage(report));
    if (ms > 0) t.log(`${report.numRuns} inputs from seed ${seed}`);
  });
}
