/** A program that sends one value, then exits once neither thread holds it or a copy. After a leak it never does. */

import { setTimeout } from 'node:timers/promises';
import { Runtime, sharedArray } from 'pilfer';
import { isHeld, watch } from './memory.js';

const runtime = new Runtime({ workers: 1 });
const passed = (value) => runtime.spawn(watch, value);
const bound = (value) => runtime.spawn(watch.bind(value));

const [make, send] = {
  object: [() => ({ rows: [{}] }), passed],
  large: [() => new Uint8Array(2 << 20), passed],
  shared: [() => sharedArray(Uint8Array, 1 << 20), passed],
  bound: [() => ({ rows: [{}] }), bound],
  'bound shared': [() => sharedArray(Uint8Array, 1 << 20), bound],
}[process.argv[2]];

async function sendAndDrop() {
  const value = make();
  return [value, await send(value)].map((each) => new WeakRef(each.buffer ?? each));
}

const references = await sendAndDrop();
do {
  await setTimeout(20);
  globalThis.gc();
} while ((await runtime.spawn(isHeld)) || references.some((reference) => reference.deref() !== undefined));
await runtime.close();
