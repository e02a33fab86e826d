import { once } from 'node:events';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { node } from '../runtime/helpers.js';

/** Runs an example server for as long as the test, and resolves to its port. */
export async function start(t, example) {
  const ended = node(fileURLToPath(new URL(`../../dist/examples/${example}.js`, import.meta.url)), '0');
  t.teardown(() => {
    ended.child.kill();
    return ended;
  });
  const [output] = await Promise.race([once(ended.child.stdout, 'data'), ended.then(({ stderr }) => [stderr])]);
  const port = /^Listening on .* port: (\d+)/.exec(stripVTControlCharacters(output))?.[1];
  if (!port) throw new Error(`${example} did not start: ${output}`);
  return Number(port);
}

export const dial = (port) => connect({ host: '127.0.0.1', port, noDelay: true });

/** Sends all of the input on a new connection, and resolves to all that comes back. */
export const converse = (port, input) => buffer(dial(port).end(input));
