import test from 'ava';
import { Away } from '../../dist/runtime/http/away.js';
import { MAX_SOCKETS } from '../../dist/runtime/poller/addon.js';
import { times } from '../runtime/helpers.js';
import { plain } from './apps.js';
import { served } from './helpers.js';

const handleAt = (generation) => generation * MAX_SOCKETS + 7;

function leftIn(away, birth) {
  const connection = { birth, parkedAs: handleAt(birth), forget: () => (connection.isForgotten = true) };
  away.add(connection);
  return connection;
}

test('a connection that has been to other workers gets its old stream back', (t) => {
  const away = new Away();
  const connection = leftIn(away, 5);
  t.is(away.take(handleAt(9), 5), connection);
  t.falsy(connection.isForgotten);
});

test("another connection in the same slot does not get the first one's stream", (t) => {
  const away = new Away();
  const connection = leftIn(away, 5);
  t.is(away.take(handleAt(9), 8), undefined);
  t.true(connection.isForgotten);
});

test("each request sees its own client's port, as connections come and go", async (t) => {
  const { dial } = await served(t, plain);
  const lane = async () => {
    for (let left = 20; left > 0; left--) {
      const client = await dial();
      for (let asks = 0; asks < 3; asks++) t.is(await client.ask('/port'), client.socket.localPort);
      client.socket.end();
      await client.closed;
    }
  };
  await Promise.all(times(4, lane));
});
