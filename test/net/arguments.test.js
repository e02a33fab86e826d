import test from 'ava';
import { bindUdp, connect, listen } from 'pilfer/net';
import { connectedPair, during } from '../poller/helpers.js';
import { echo } from './tasks.js';

const [TYPE, VALUE, RANGE] = ['ERR_INVALID_ARG_TYPE', 'ERR_INVALID_ARG_VALUE', 'ERR_OUT_OF_RANGE'];

test('bad arguments are refused by name', async (t) => {
  const [socket] = await connectedPair(t);
  const listener = await during(t, listen({ port: 0 }));
  for (const [call, code, message] of [
    [() => listen(0), TYPE, /address/],
    [() => listen({}), VALUE, /port/],
    [() => listen({ port: 65536 }), RANGE, /port/],
    [() => listen({ port: 0, path: 'socket' }), VALUE, /path/],
    [() => listen({ port: 0 }, { nodelay: true }), VALUE, /nodelay/],
    [() => connect({ ...listener.address, host: '' }), TYPE, /host/],
    [() => bindUdp({ path: 'socket' }), VALUE, /UDP/],
    [() => socket.write(1), TYPE, /data/],
    [() => socket.read(AbortSignal.abort()), TYPE, /options/],
    [() => socket.readExact(-1), RANGE, /count/],
    [() => socket.readUntil(''), VALUE, /delimiter/],
    [() => socket.readUntil('\n', { maxBytes: 0 }), RANGE, /maxBytes/],
    [() => socket.pipeTo(listener), TYPE, /other/],
    [async () => socket.setOptions({ ttl: 0 }), RANGE, /ttl/],
    [async () => socket.handOff(() => {}), TYPE, /task/],
    [async () => listener.serve(echo, { onError: true }), TYPE, /onError/],
    [async () => listener.serve(echo.with({ signal: new AbortController().signal })), VALUE, /signal/],
  ]) {
    await t.throwsAsync(call, { code, message }, String(call));
  }
});
