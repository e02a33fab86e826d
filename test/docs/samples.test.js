/** Runs the manual's code as its reader would. CONTRIBUTING.md has the rules that a sample follows. */

import { once } from 'node:events';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import test from 'ava';
import { inCheckout, Project, TSC } from '../adoption/helpers.js';
import { hasRedis, startRedis } from '../bullmq/redis.js';
import { isPosix } from '../platform.js';
import { node, printed } from '../runtime/helpers.js';
import { find, pages } from './pages.js';

const EXTENSIONS = { js: 'js', javascript: 'js', ts: 'ts', typescript: 'ts' };

/** They need a peer, and have tests of their own below. */
const NOT_ALONE = ['server.js', 'consumer.js', 'producer.js'];

const samples = pages.flatMap((page) =>
  find(page.tokens, 'code')
    .filter(({ lang }) => lang in EXTENSIONS)
    .map(({ lang, text: code }, index) => {
      const [, name] = /^\/\/ ([\w-]+\.[jt]s)\b/.exec(code) ?? [];
      const file = name ?? `${basename(page.path, '.md')}-${index + 1}.${EXTENSIONS[lang]}`;
      return { page: page.path, file, code };
    }),
);
const sampleIn = (name) => samples.find(({ file }) => file === name);
const builtFrom = (file) => file.replace(/\.ts$/, '.js');
const isImported = ({ file }) => samples.some(({ code }) => code.includes(`'./${builtFrom(file)}'`));

/** It outlasts each test. */
const cleanups = [];
const project = new Project({ teardown: (cleanup) => cleanups.push(cleanup) }, { name: 'manual' });
project.install().add('@types', 'bullmq', 'express', 'piscina');
for (const { file, code } of samples) project.write(file, code);
test.after.always(() => {
  for (const cleanup of cleanups) cleanup();
});
process.chdir(project.root);
cleanups.unshift(() => process.chdir(inCheckout('.')));

function assertOutput(t, { code }, ended) {
  const lines = [...code.matchAll(/\/\/ => (.*)/g)].map(([, line]) => line);
  const expected = printed(...lines);
  const pattern = expected.stdout.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.+');
  const stdout = new RegExp(`^${pattern}$`).test(ended.stdout) ? expected.stdout : ended.stdout;
  t.deepEqual({ ...ended, stdout }, expected);
}

/** Starts a program that runs until it is stopped. */
function start(t, file) {
  const ended = node(file);
  t.teardown(() => ended.child.kill('SIGKILL'));
  return ended;
}

test.serial('no two samples are the same file', (t) => {
  t.is(new Set(samples.map(({ file }) => builtFrom(file))).size, samples.length);
});

// It also emits what the later tests run.
test.serial('the TypeScript samples compile against the published types', async (t) => {
  const files = samples.map(({ file }) => file).filter((file) => file.endsWith('.ts'));
  const flags = '--strict --skipLibCheck --target es2022 --module nodenext --lib es2024,esnext.disposable --types node';
  t.is(await project.node(TSC, ...flags.split(' '), ...files), '');
});

for (const sample of samples) {
  if (isImported(sample) || NOT_ALONE.includes(sample.file)) continue;
  test.serial(`${sample.page}: ${sample.file} prints what it says`, async (t) => {
    assertOutput(t, sample, await node(builtFrom(sample.file)));
  });
}

test.serial("the guide's server answers, and ends at Ctrl-C", async (t) => {
  process.env.PORT = '0';
  const server = start(t, 'server.js');
  const [line] = await once(createInterface(server.child.stdout), 'line');
  const [url] = /http:\S+/.exec(line);
  t.is(await (await fetch(url)).text(), '9592\n');
  t.is(await (await fetch(new URL('/health', url))).text(), 'ok\n');
  t.is((await fetch(new URL('/favicon.ico', url))).status, 404);
  // Windows cannot send another process a signal that it can handle.
  if (!isPosix) return;
  server.child.kill('SIGINT');
  t.deepEqual(await server, printed(line));
});

(hasRedis ? test.serial : test.skip)("BullMQ's consumer serves its producer, and ends when told to", async (t) => {
  const redis = await startRedis();
  t.teardown(redis.stop);
  for (const file of ['consumer.js', 'producer.js']) {
    const parts = sampleIn(file).code.split('port: 6379');
    if (parts.length !== 2) throw new Error(`${file} cannot be pointed at the test's own Redis`);
    project.write(file, parts.join(`port: ${redis.connection.port}`));
  }
  const consumer = start(t, 'consumer.js');
  assertOutput(t, sampleIn('producer.js'), await node('producer.js'));
  consumer.child.kill('SIGTERM');
  t.deepEqual(await consumer, printed());
});
