import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import test from 'ava';
import * as fc from 'fast-check';
import { connect, listen } from 'pilfer/net';
import { fuzz } from './fuzz.js';

const listener = await listen({ port: 0 });
test.after.always(() => listener.close());

/** So few different bytes that delimiters come often, overlap themselves and nearly match. Two of them spell `é`. */
const bytesOf = (minLength, maxLength) =>
  fc.array(fc.constantFrom(0x0d, 0x0a, 0x00, 0xc3, 0xa9), { minLength, maxLength }).map((list) => Buffer.from(list));

/** Around the sizes at which a read copies differently, leaves Node's pool, keeps the scratch buffer or fills it. */
const large = fc
  .tuple(fc.constantFrom(32, 4096, 2 ** 17, 2 ** 18), fc.integer({ min: -2, max: 2 }))
  .map(([at, by]) => at + by);
const count = fc.oneof({ weight: 4, arbitrary: fc.integer({ min: 1, max: 40 }) }, large);
const repeated = fc.tuple(large, bytesOf(1, 2)).map(([length, unit]) => Buffer.alloc(length, unit));
const write = fc.record({ bytes: fc.oneof({ weight: 8, arbitrary: bytesOf(1, 30) }, repeated), turns: fc.nat(2) });

const delimiter = fc.oneof(
  bytesOf(1, 2),
  bytesOf(1, 12),
  fc.constantFrom('\n', '\r\n', '\r\n\r\n', 'é', '\0'),
  bytesOf(1, 3).map((bytes) => new DataView(Uint8Array.of(1, ...bytes, 1).buffer, 1, bytes.length)),
);
const request = fc.oneof(
  { weight: 6, arbitrary: fc.record({ delimiter, maxBytes: fc.option(count, { nil: undefined, freq: 2 }) }) },
  fc.record({ exactly: count }),
  fc.constant({}),
);
const read = fc.record({ request, isCancelled: fc.boolean(), isScribbledOn: fc.boolean() });

function perform(socket, { delimiter, maxBytes, exactly }, signal) {
  if (delimiter !== undefined) return socket.readUntil(delimiter, { maxBytes, signal });
  return exactly === undefined ? socket.read({ signal }) : socket.readExact(exactly, { signal });
}

/** How many of the `rest` of the stream's bytes the request takes, or else `null` or an error's code. */
function expected(rest, { delimiter, maxBytes = 2 ** 20, exactly }, outcome) {
  if (exactly !== undefined) return exactly <= rest.length ? exactly : 'ERR_UNEXPECTED_EOF';
  if (rest.length === 0) return null;
  if (delimiter === undefined) return Math.max(1, outcome.length);
  const { buffer, byteOffset, byteLength } = typeof delimiter === 'string' ? Buffer.from(delimiter) : delimiter;
  const at = rest
    .toString('latin1', 0, maxBytes)
    .indexOf(Buffer.from(buffer, byteOffset, byteLength).toString('latin1'));
  if (at >= 0) return at + byteLength;
  return rest.length >= maxBytes ? 'ERR_READ_LIMIT' : 'ERR_UNEXPECTED_EOF';
}

async function feed(socket, writes) {
  for (const { bytes, turns } of writes) {
    await socket.write(bytes);
    for (let left = turns; left > 0; left--) await turn();
  }
  await socket.shutdown();
}

async function consume(socket, reads, stream) {
  const kept = [];
  let rest = stream;
  for (const { request, isCancelled, isScribbledOn } of reads) {
    const controller = new AbortController();
    if (isCancelled) setImmediate(() => controller.abort());
    const outcome = await perform(socket, request, controller.signal).catch((error) => error);
    if (outcome === controller.signal.reason) continue;
    assert.equal(outcome?.code ?? outcome?.length ?? outcome, expected(rest, request, outcome));
    if (!Buffer.isBuffer(outcome)) continue;
    assert.ok(outcome.equals(rest.subarray(0, outcome.length)), 'A piece is not what was sent');
    if (isScribbledOn) outcome.fill(0x0a);
    kept.push([outcome, Buffer.from(outcome)]);
    rest = rest.subarray(outcome.length);
  }
  const chunks = [];
  for await (const chunk of socket) chunks.push(chunk);
  assert.ok(Buffer.concat(chunks).equals(rest), 'Bytes were lost or repeated');
  for (const [piece, copy] of kept) assert.ok(piece.equals(copy), 'A piece changed after it was returned');
}

const inputs = [fc.array(write, { maxLength: 30, size: 'max' }), fc.array(read, { maxLength: 40, size: 'max' })];

fuzz('any reads of any stream, however it is cut, give each byte once', 200, inputs, async (writes, reads) => {
  const [client, server] = await Promise.all([connect(listener.address), listener.accept()]);
  try {
    await Promise.all([feed(client, writes), consume(server, reads, Buffer.concat(writes.map(({ bytes }) => bytes)))]);
  } finally {
    // A long run would otherwise use up the ports.
    client.reset();
    server.close();
  }
});
