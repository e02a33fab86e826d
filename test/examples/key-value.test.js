import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import ava from 'ava';
import { times } from '../runtime/helpers.js';
import { converse, dial, start } from './helpers.js';

const test = ava.serial;
const bulk = (word) => `$${word.length}\r\n${word}\r\n`;
const command = (...words) => `*${words.length}\r\n${words.map(bulk).join('')}`;

/** Starts a server, and returns a function that sends it a pipeline on a new connection. */
async function server(t) {
  const port = await start(t, 'key-value/server');
  return async (...pieces) => (await converse(port, Buffer.from(pieces.join(''), 'latin1'))).toString('latin1');
}

test('answers PING, ECHO, SET and GET in any case, inline too', async (t) => {
  const ask = await server(t);
  t.is(await ask(command('PING'), command('ping', 'a'), command('Echo', 'b')), `+PONG\r\n${bulk('a')}${bulk('b')}`);
  t.is(await ask(command('GET', 'k'), command('SET', 'k', ''), command('GET', 'k')), '$-1\r\n+OK\r\n$0\r\n\r\n');
  t.is(await ask('set  k v\r\n', '\r\n', '*0\r\n', 'get k\n'), `+OK\r\n${bulk('v')}`);
});

test('keeps binary keys and large binary values intact', async (t) => {
  const ask = await server(t);
  const key = String.fromCharCode(...times(256, (byte) => byte));
  const value = `\r\n${randomBytes(3_000_000).toString('latin1')}\r\n`;
  t.is(await ask(command('SET', key, value)), '+OK\r\n');
  t.true((await ask(command('GET', key))) === bulk(value));
});

test('runs a long pipeline in order', async (t) => {
  const ask = await server(t);
  const values = times(2000, String);
  const replies = await ask(...values.map((value) => command('SET', 'k', value) + command('GET', 'k')));
  t.is(replies, values.map((value) => `+OK\r\n${bulk(value)}`).join(''));
});

test('every connection sees what every other has set', async (t) => {
  const ask = await server(t);
  const keys = times(50, (index) => `key ${index}`);
  await Promise.all(keys.map((key) => ask(command('SET', key, key))));
  const views = await Promise.all(keys.map(() => ask(...keys.map((key) => command('GET', key)))));
  t.deepEqual(new Set(views), new Set([keys.map(bulk).join('')]));
});

test('understands a command that arrives a byte at a time', async (t) => {
  const socket = dial(await start(t, 'key-value/server'));
  for (const byte of command('ECHO', 'a\r\nb')) await sleep(1, socket.write(byte));
  t.is(await text(socket.end()), bulk('a\r\nb'));
});

test('refuses a wrong command in one line, and carries on', async (t) => {
  const ask = await server(t);
  const replies = await ask(command('no\r\n+OK'), command('constructor'), command('GET'), command('PING'));
  t.deepEqual(replies.split('\r\n'), [
    "-ERR unknown command 'no??+OK'",
    "-ERR unknown command 'constructor'",
    "-ERR wrong number of arguments for 'GET' command",
    '+PONG',
    '',
  ]);
});

test('answers what came before malformed input, then says what is wrong and hangs up', async (t) => {
  const ask = await server(t);
  const cases = [
    ['*x\r\nPING\r\n', "expected '*' and a length, got '*x'"],
    ['*1\r\n:1\r\n', "expected '$' and a length, got ':1'"],
    ['*1\r\n$-1\r\n', "expected '$' and a length, got '$-1'"],
    ['*1\r\n$2\r\nPING\r\n', 'expected a line break after 2 bytes'],
    ['*9999\r\n', 'length 9999 is over the limit of 1024'],
    ['*1\r\n$9999999999\r\n', 'length 9999999999 is over the limit of 33554432'],
    ['x'.repeat(1_000_000), 'line is longer than 65536 bytes'],
    ['*1\r\n', 'unexpected end of input'],
    ['*1\r\n$4\r\nPI', 'unexpected end of input'],
  ];
  for (const [input, reason] of cases)
    t.is(await ask('PING\r\n', input), `+PONG\r\n-ERR Protocol error: ${reason}\r\n`);
});
