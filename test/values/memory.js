import { task } from 'pilfer';

export const block = task(import.meta, (gate) => void Atomics.wait(gate, 0, 0));

let watched;

export const watch = task(import.meta, (value) => {
  watched = new WeakRef(value.buffer ?? value);
  return value;
});

/** Needs `--expose-gc`. */
export const isHeld = task(import.meta, () => {
  globalThis.gc();
  return watched.deref() !== undefined;
});
