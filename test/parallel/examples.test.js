import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { node } from '../runtime/helpers.js';

const example = (name, ...args) =>
  node(fileURLToPath(new URL(`../../dist/examples/${name}.js`, import.meta.url)), ...args);
/** Windows has no way to send a process Ctrl-C. */
const withSignals = process.platform === 'win32' ? test.skip : test;

test('pi is right', async (t) => {
  t.regex((await example('pi', '1000000')).stdout, /^pi ≈ 3\.141592653590,/);
});

test('the crawler visits each page once, a few at a time', async (t) => {
  const { status, stdout, stderr } = await example('crawler', '60');
  t.deepEqual([status, stderr], [0, '']);
  t.is(new Set(stdout.match(/^Page \d+/gm)).size, 60);
  t.regex(stdout, /^Crawled 60 pages, at most [1-8] at a time$/m);
});

withSignals('Ctrl-C stops the crawler cleanly', async (t) => {
  const crawler = example('crawler', '1000000');
  await once(crawler.child.stdout, 'data');
  crawler.child.kill('SIGINT');
  const { status, stdout, stderr } = await crawler;
  t.deepEqual([status, stderr], [130, '']);
  t.regex(stdout, /Stopped after \d+ pages\n$/);
});

test('the examples refuse a bad size', async (t) => {
  for (const name of ['pi', 'crawler']) t.regex((await example(name, 'many')).stderr, /^Usage: /);
});
