import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import ava from 'ava';
import { GIVE_UP_MS } from '../runtime/fixtures/rendezvous.js';
import { start } from './helpers.js';

/** `.ci/run` installs the tools, so these are never skipped there. */
const isInstalled = ['redis-cli', 'redis-benchmark'].every((tool) => spawnSync(tool, ['--version']).status === 0);
const test = isInstalled ? ava.serial : ava.skip;

async function tools(t) {
  const address = ['-h', '127.0.0.1', '-p', `${await start(t, 'key-value/server')}`];
  const run = (tool) => (args, input) =>
    execFileSync(tool, [...address, ...args.split(' ')], { input, stdio: 'pipe', timeout: GIVE_UP_MS }).toString(
      'latin1',
    );
  return { cli: run('redis-cli'), benchmark: run('redis-benchmark') };
}

test('redis-cli can ping, set and get, with binary values and in a pipeline', async (t) => {
  const { cli } = await tools(t);
  const value = randomBytes(100_000);
  t.is(cli('ping'), 'PONG\n');
  t.is(cli('--no-raw get k'), '(nil)\n');
  t.is(cli('-x set k', value), 'OK\n');
  t.is(cli('get k'), `${value.toString('latin1')}\n`);
  t.regex(cli('--pipe', 'SET k v\r\n'.repeat(1000)), /errors: 0, replies: 1000/);
});

for (const depth of [1, 16]) {
  test(`redis-benchmark completes PING, SET and GET in pipelines of ${depth}`, async (t) => {
    const { cli, benchmark } = await tools(t);
    const report = benchmark(`-t ping,set,get -n 3200 -d 100 -P ${depth} --csv`);
    t.deepEqual(report.match(/(?<=^")[A-Z_]+/gm), ['PING_INLINE', 'PING_MBULK', 'SET', 'GET']);
    t.is(cli('get key:__rand_int__').length, '\n'.length + 100);
  });
}
