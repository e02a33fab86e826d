import test from 'ava';
import { addon, Flag, Result, Trigger } from '../../dist/runtime/poller/addon.js';

const native = addon();
/** No socket, poller, watcher or descriptor has this number. */
const UNUSED = 2 ** 30;
const HOST = '127.0.0.1';

/** Bound, since Windows refuses to receive on one that is not. */
function openUdp() {
  const handle = native.open(HOST, 0, true);
  native.bind(handle, HOST, 0);
  return handle;
}

const bytes = new Uint8Array(8);

const WELL_TYPED = {
  open: ['not an address', 0, false],
  borrow: [UNUSED],
  bind: [UNUSED, HOST, 0],
  connect: [UNUSED, HOST, 0],
  listen: [UNUSED, 1],
  receive: [UNUSED, bytes, false],
  send: [UNUSED, bytes, 0],
  sendTo: [UNUSED, bytes, HOST, 0],
  setOption: [UNUSED, 'ttl', 1],
  address: [UNUSED, false],
  release: [UNUSED, 0],
  createPoller: ['not a back end', false],
  arm: [UNUSED, UNUSED, Flag.Readable, Trigger.Once, 1],
  disarm: [UNUSED, UNUSED],
  collect: [UNUSED, new Float64Array(4)],
  block: [UNUSED, 0],
  createWatcher: [UNUSED, () => {}],
  setWatcher: [UNUSED, false, false],
};
const NEVER_RIGHT = [undefined, null, Number.NaN, Infinity, 0.5, 2 ** 60, 1n, Symbol(), {}, [], new Int16Array(8)];

for (const name of Object.keys(native).filter((name) => name !== 'sender' && name !== 'backends')) {
  test(`${name} refuses each argument of the wrong type`, (t) => {
    const args = WELL_TYPED[name] ?? [UNUSED];
    t.true(native[name](...args) < 0);
    args.forEach((right, index) => {
      const others = [1, '1', true, bytes, () => {}].filter((value) => value.constructor !== right.constructor);
      for (const wrong of [...NEVER_RIGHT, ...others]) {
        t.throws(() => native[name](...args.with(index, wrong)), { code: 'ERR_INVALID_ARG_TYPE' });
      }
    });
  });
}

test('a stale handle does not reach the socket that took its place', (t) => {
  const closed = native.open(HOST, 0, true);
  native.close(closed);
  const moved = native.open(HOST, 0, true);
  native.release(moved, 0);
  const current = native.adopt(moved);
  for (const stale of [closed, moved, 0, -1]) {
    t.deepEqual([native.adopt(stale), native.close(stale)], [Result.Stale, Result.Stale]);
  }
  t.is(native.close(current), 0);
});

test('an offset outside the bytes, and a detached buffer, touch no memory', (t) => {
  const handle = openUdp();
  const detached = new Uint8Array(64);
  structuredClone(detached, { transfer: [detached.buffer] });
  for (const offset of [-1, 9, 2 ** 53]) t.true(native.send(handle, bytes, offset) < 0);
  t.true(native.send(handle, detached, 1) < 0);
  t.is(native.receive(handle, detached, false), Result.WouldBlock);
  native.close(handle);
});

for (const backend of native.backends().split(' ')) {
  test(`${backend}: a one-shot token is reported exactly once, for readiness or for closing`, (t) => {
    const poller = native.createPoller(backend, true);
    const reports = new Float64Array(8);
    const collect = () => [...reports.subarray(0, 2 * native.collect(poller, reports))];
    const [ready, idle, late] = [0, 1, 2].map(openUdp);
    native.arm(poller, ready, Flag.Writable, Trigger.Once, 7);
    native.arm(poller, idle, Flag.Readable, Trigger.Once, 8);
    t.deepEqual([collect(), collect()], [[7, Flag.Writable], []]);
    native.drain(poller);
    t.is(native.close(ready), 0);
    t.deepEqual([collect(), collect()], [[8, Flag.Gone], []]);
    t.is(native.arm(poller, late, Flag.Readable, Trigger.Once, 9), Result.Stale);
    t.deepEqual([native.close(idle), native.close(late)], [Result.Stale, Result.Stale]);
    native.destroyPoller(poller);
  });
}
