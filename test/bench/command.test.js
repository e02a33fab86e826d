import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import test from 'ava';
import { readRun } from '../../dist/bench/run-file.js';
import { runtimeOptions } from '../../dist/bench/settings.js';
import { bench, fileFor, resultOf, runOf, script } from './helpers.js';

test('a run skips missing toolchains, saves its results and compares them with earlier ones', async (t) => {
  const earlier = fileFor(t, 'earlier.json', runOf(resultOf('chained-spawn', { pilfer: [1e9] })));
  const json = fileFor(t, 'run.json');
  const flags = ['-w', 'chained-spawn', '-r', '1', '--workers', '1,2', '--json', json, '--compare', earlier];
  const env = { ...process.env, PATH: '/no-such-folder' };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [script('main'), ...flags], { env });
  t.regex(stderr, /\[2\/2\] chained-spawn: round 1 of 1, pilfer/);
  t.regex(stdout, /skipped go: go is not on PATH/);
  t.regex(stdout, /1 worker.*\n {2}not in the earlier run/);
  t.regex(stdout, /pilfer .* 1,000,000,000 {2}-100%, noise unknown/);
  const { results } = readRun(json);
  t.like(results, [{ workers: 1 }, { workers: 2, absent: { tokio: 'cargo is not on PATH' } }]);
  t.true(results[1].figures.time.contenders.pilfer.median > 0);
});

for (const [args, message] of [
  [['-w', 'nope'], /Unknown workload "nope"\. Choose from: noop/],
  [['-w', 'fib', '--skip', 'fib'], /nothing to run/],
  [['-p', 'constructor'], /Unknown peer "constructor"/],
  [['--workers', '1.5'], /--workers must be a positive integer, not "1.5"/],
  [['--workers', '1000'], /workers/],
  [['--policies', 'nope'], /policy must be one of 'default'/],
  [['--policies', 'steal=most'], /policy\.steal/],
  [['-r', '0'], /--rounds must be a positive integer/],
  [['--nope'], /Usage:/],
  [['--compare', 'no-such-file.json'], /Cannot read benchmark results from no-such-file.json: ENOENT/],
  [['--json', 'no-such-folder/run.json'], /ENOENT/],
]) {
  test(`${args.join(' ')} is refused before anything runs`, async (t) => {
    const { status, stdout, stderr } = await bench(...args);
    t.deepEqual([status, stdout], [2, '']);
    t.regex(stderr, message);
  });
}

test('a policy is a preset, a module or settings', (t) => {
  const parsed = (text) => runtimeOptions(2, text).policy;
  t.is(parsed('go'), 'go');
  t.is(parsed('mine.js'), resolve('mine.js'));
  t.deepEqual(parsed('steal=half+lifoSlot=3+stealsFirst=true'), { steal: 'half', lifoSlot: 3, stealsFirst: true });
});

test('a policy reaches the sample that is named after it, and no other', async (t) => {
  const policy = fileFor(t, 'policy.mjs', `export default () => { throw new Error('the policy ran'); };`);
  const { status, stdout, stderr } = await bench('-w', 'first-result', '-p', 'pilfer', '-r', '1', '--policies', policy);
  t.is(status, 1);
  t.regex(stderr, /the policy ran/);
  t.regex(stdout, /skipped pilfer@.*policy\.mjs: its sample failed/);
  t.regex(stdout, /^ {4}pilfer +\d/m);
});

test('a results file of another version or shape is refused, with the part at fault', (t) => {
  const run = runOf(resultOf('w', { pilfer: [1] }));
  const read = (content) => () => readRun(fileFor(t, 'run.json', content));
  t.throws(read({ ...run, version: 2 }), { message: /its version is 2, not 1/ });
  t.throws(read('null'), { message: /its version is undefined/ });
  t.throws(read('{"version":'), { message: /^Cannot read benchmark results from .*run\.json/ });
  run.results[0].figures.time.contenders.pilfer.median = '1';
  t.throws(read(run), { message: /results\.0\.figures\.time\.contenders\.pilfer\.median should be of type number/ });
});

test('a results file survives an editor that adds a byte order mark and CRLF', (t) => {
  const plain = fileFor(t, 'run.json', JSON.stringify(runOf(resultOf('w', { pilfer: [1] })), null, 2));
  const edited = fileFor(t, 'run.json', `\uFEFF${readFileSync(plain, 'utf8').replaceAll('\n', '\r\n')}`);
  t.deepEqual(readRun(edited), readRun(plain));
});
