import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';

export const fixture = (name) => new URL(`fixtures/${name}`, import.meta.url);

/** On one thread, every wait that can end has done so after this. */
export const settle = () => setImmediate();

/** Starts a wait that can be cancelled. Its `outcome` is `'pending'`, `{ value }` or `{ error }`. */
export function track(start) {
  const controller = new AbortController();
  const wait = { outcome: 'pending', cancel: () => controller.abort('cancelled') };
  start({ signal: controller.signal }).then(
    (value) => Object.assign(wait, { outcome: { value } }),
    (error) => Object.assign(wait, { outcome: { error: error.code ?? error } }),
  );
  return wait;
}

export function outcomeOf(call) {
  try {
    return { value: call() };
  } catch (error) {
    return { error: error.code ?? error };
  }
}

/** Checks a property of a size and a list of steps, with a fixed seed. */
export function checkSteps(size, step, property) {
  const steps = fc.array(step, { maxLength: 40, size: 'max' });
  return fc.assert(fc.property(size, steps, property), { seed: 4, numRuns: 150 });
}

export async function collect(iterable) {
  const values = [];
  for await (const value of iterable) values.push(value);
  return values;
}
