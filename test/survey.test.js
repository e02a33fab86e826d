import { execFileSync, spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';

const SURVEY = fileURLToPath(new URL('../dist/examples/survey.js', import.meta.url));
/** These need GNU's tools, and a file system that takes any bytes as a name. */
const onLinux = process.platform === 'linux' ? test : test.skip;

function tree(t, files) {
  const root = mkdtempSync(join(tmpdir(), 'pilfer-survey-'));
  t.teardown(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

function oddlyNamedTree(t) {
  const names = ['line\nbreak', 'return\r', 'back\\slash', '\x1b[31mred', 'right\u202eleft', 'café ☕'];
  const root = tree(t, Object.fromEntries(names.map((name) => [name, name.repeat(100)])));
  const notUtf8 = (name) => Buffer.concat([Buffer.from(root), Buffer.from(name, 'latin1')]);
  mkdirSync(notUtf8('/\xff'));
  writeFileSync(notUtf8('/\xff/caf\xe9'), 'x'.repeat(10_000));
  return root;
}

/** Runs as npm would for a user in `directory`: from somewhere else, with `INIT_CWD` set. */
function runFrom(directory, [command, ...args], encoding = 'utf8') {
  return spawnSync(command, args, { env: { ...process.env, INIT_CWD: directory }, encoding, timeout: 60_000 });
}

const commandLine = (...args) => [process.execPath, SURVEY, ...args];
const survey = (directory, ...args) => runFrom(directory, commandLine(...args));
const shellWords = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');

test('it reports duplicates, compressibility, each worker and the speed-up', (t) => {
  const text = 'abc'.repeat(1024);
  const root = tree(t, { a: text, 'deep/down/b': text, noise: randomBytes(2048), empty: '', 'empty too': '' });
  const { stdout, stderr, status } = survey(root, '.');
  t.is(status, 0);
  t.is(stderr, '', 'there is no progress without a terminal');
  t.regex(stdout, /^5 files, 8\.0 KiB, 2\.1 KiB gzipped \(26%\)\n/);
  t.regex(stdout, /Duplicates \(1\)\n {2}3\.0 KiB wasted by 2 copies: \.\/a = \.\/deep\/down\/b\n/);
  t.regex(stdout, /Compressible \(2\)/);
  t.regex(stdout, /^Speed-up: \d+\.\d\d× \(\d+ ms on \d+ workers?, \d+ ms on one\)$/m);
  const perWorker = [...stdout.matchAll(/^Worker \d+: (\d+) tasks?, \d+ steals?$/gm)];
  const [directories, files, pieces] = [3, 5, 3];
  t.is(
    perWorker.reduce((sum, [, tasks]) => sum + Number(tasks), 0),
    directories + files + pieces,
  );
});

onLinux('its digests are byte for byte those of sha256sum, whatever the names and sizes', (t) => {
  const root = oddlyNamedTree(t);
  for (const size of [0, 2 ** 20, 3 * 2 ** 20 + 1]) writeFileSync(join(root, `${size} bytes`), randomBytes(size));
  const lines = (text) => text.split('\n').sort();
  const expected = execFileSync('find', ['.', '-type', 'f', '-exec', 'sha256sum', '{}', '+'], { cwd: root });
  const { stdout } = runFrom(root, commandLine('--sha256sum', '.'), 'latin1');
  t.deepEqual(lines(stdout), lines(expected.toString('latin1')));
});

onLinux('odd names are printed as plain text', (t) => {
  const { stdout } = survey(oddlyNamedTree(t), '.');
  t.notRegex(stdout.replaceAll('\n', ''), /[\p{C}\ufffd]/u);
  for (const name of ['./\\xff/caf\\xe9', './line\\x0abreak', './right\\xe2\\x80\\xaeleft', './café ☕']) {
    t.true(stdout.includes(`: ${name}\n`), name);
  }
});

onLinux('a terminal is shown progress, and never the escape codes in a name', (t) => {
  const command = shellWords(commandLine('--sha256sum', '.'));
  const { stdout } = runFrom(oddlyNamedTree(t), ['script', '--quiet', '--command', command, '/dev/null']);
  t.regex(stdout, /Surveying: \d+ of \d+ tasks/);
  t.true(stdout.includes('./\\x1b[31mred'));
});

onLinux('link loops, broken links and FIFOs are reported and not opened', (t) => {
  const root = tree(t, { file: 'content' });
  for (const [name, target] of Object.entries({ up: '.', self: 'self', broken: 'gone' })) {
    symlinkSync(target, join(root, name));
  }
  execFileSync('mkfifo', [join(root, 'fifo')]);
  const { stdout, status } = survey(root, '.');
  t.is(status, 0);
  t.regex(stdout, /^1 file,/);
  t.regex(stdout, /\.\/fifo: special file/);
  t.regex(stdout, /Links not followed \(3\)/);
  t.regex(survey(root, 'up').stdout, /^1 file,/, 'a link given as the root is followed');
});

onLinux('unreadable files and directories are reported, and the rest is surveyed', (t) => {
  const root = tree(t, { open: 'content', secret: 'content' });
  chmodSync(join(root, 'secret'), 0);
  mkdirSync(join(root, 'vault'), 0);
  t.teardown(() => chmodSync(join(root, 'vault'), 0o700));
  // Permissions bind root only once it has given up its capabilities.
  const unprivileged = process.getuid() === 0 ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : [];
  const { stdout, stderr, status } = runFrom(root, [...unprivileged, ...commandLine('.')]);
  t.is(status, 0, stderr);
  t.regex(stdout, /^1 file,/);
  t.regex(stdout, /\.\/secret: permission denied\n {2}\.\/vault: permission denied/);
});

onLinux('a reader that leaves early causes no error', (t) => {
  const pipeline = `${shellWords(commandLine('--sha256sum', '.'))} | true`;
  t.is(runFrom(tree(t, { a: 'a' }), ['sh', '-c', pipeline]).stderr, '');
});

test('an empty directory has no files', (t) => {
  const { stdout, status } = survey(tree(t, {}), '.');
  t.is(status, 0);
  t.regex(stdout, /^0 files, 0 B\n/);
  t.notRegex(stdout, /NaN|Infinity/);
});

test('the root may be a file, named relative to where npm was run', (t) => {
  const digest = createHash('sha256').update('content').digest('hex');
  t.is(survey(tree(t, { 'sub/file': 'content' }), '--sha256sum', 'sub/file').stdout, `${digest}  sub/file\n`);
});

test('a missing directory is reported in one line', (t) => {
  t.like(survey(tree(t, {}), 'gone'), { status: 1, stderr: 'Cannot survey gone: no such file or directory\n' });
});

test('an unknown option or a second directory gets the usage', (t) => {
  for (const args of [['--fast'], ['a', 'b']]) t.regex(survey(tmpdir(), ...args).stderr, /^Usage: npm start/m);
});
