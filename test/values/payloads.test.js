import test from 'ava';
import { Runtime, sharedArray, transfer } from 'pilfer';
import { block } from './memory.js';
import { echo, heldLength, moveAndHold } from './tasks.js';

const MIB = 1 << 20;
const runtime = new Runtime({ workers: 1 });
test.after.always(() => runtime.close());

test.serial('a buffer of 256 MiB goes there and back', async (t) => {
  const bytes = Buffer.alloc(256 * MIB, 'pattern');
  t.true(bytes.equals(await runtime.spawn(echo, bytes)));
});

test.serial('a string too long for a short count goes there and back', async (t) => {
  const string = 'x'.repeat(64 * MIB - 1);
  t.true(string === (await runtime.spawn(echo, string)));
});

test.serial('payloads that wait together arrive intact though they exceed the shared heap', async (t) => {
  const gate = sharedArray(Int32Array, 1);
  const blocked = runtime.spawn(block, gate);
  // Payloads of up to 16 KiB may take all 256 MiB of the heap; the larger ones here find it full.
  const payload = (index) => Buffer.alloc(index < 17_500 ? 16_000 : 100_000, `${index},`);
  const checks = Array.from({ length: 17_520 }, (_, index) =>
    runtime.spawn(echo, payload(index)).then((copy) => copy.equals(payload(index))),
  );
  Atomics.store(gate, 0, 1);
  Atomics.notify(gate, 0);
  await blocked;
  t.is((await Promise.all(checks)).indexOf(false), -1);
});

test.serial('a transferred result leaves the worker', async (t) => {
  t.deepEqual(await runtime.spawn(moveAndHold, 3), { bytes: Uint8Array.of(7, 7, 7) });
  t.is(await runtime.spawn(heldLength), 0);
});

test('transfer, bind and sharedArray name a bad argument', (t) => {
  t.throws(() => transfer(5), { instanceOf: TypeError, message: /value to transfer/ });
  t.throws(() => transfer({}, [{}]), { instanceOf: TypeError, message: /Item 0 of the transfer list/ });
  t.throws(() => echo.bind({ callback() {} }), { code: 'ERR_DATA_CLONE', message: /args\[0\]\.callback/ });
  t.throws(() => sharedArray(Array, 1), { instanceOf: TypeError, message: /first argument/ });
  t.throws(() => sharedArray(Uint8Array, -1), { instanceOf: RangeError, message: /length/ });
});
