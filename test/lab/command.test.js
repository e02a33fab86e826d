import { fileURLToPath } from 'node:url';
import test from 'ava';
import { fileFor, script } from '../bench/helpers.js';
import { node } from '../runtime/helpers.js';

const EXAMPLE = fileURLToPath(new URL('../../dist/examples/two-choices.js', import.meta.url));
const simulate = (...args) =>
  node(script('lab/main'), 'simulate', '--programs', 'small-tree', '--seeds', '1', '--workers', '4', ...args);

test("the command simulates a module's policy on the costs in a file, and labels its output", async (t) => {
  // As much again as each task computes for.
  const costs = fileFor(t, 'costs.json', { version: 1, costs: { task: 10 } });
  const { stdout } = await simulate('--policies', EXAMPLE, '--costs', costs);
  t.regex(stdout, /^Simulated/);
  t.regex(stdout, /two-choices\.js +4 +4\d\b/);
});

test('the command refuses bad arguments with the reason', async (t) => {
  for (const [args, reason] of [
    [['--policies', 'erlang'], /Unknown policy "erlang"/],
    [['--transfer', 'slow'], /transfer must be/],
    [['--costs', fileFor(t, 'other.json', {})], /not a file that "calibrate --costs" wrote/],
  ]) {
    const { status, stderr } = await simulate(...args);
    t.is(status, 2);
    t.regex(stderr, reason);
  }
});
