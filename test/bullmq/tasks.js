import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { threadId } from 'node:worker_threads';
import { Channel, task } from 'pilfer';

export const notATask = 1;

export const echo = task(import.meta, (value) => value);
export const list = task(import.meta, (...args) => args);
export const thread = task(import.meta, () => threadId);
export const never = task(import.meta, () => new Promise(() => {}));
export const channel = task(import.meta, () => ({ out: new Channel(1) }));

export const raise = task(import.meta, (value) => {
  throw value;
});

export const raiseWithChannel = task(import.meta, () => {
  throw Object.assign(new RangeError('with a handle'), { out: new Channel(1) });
});

/** Counts its attempts in a file, and fails all before number `lucky`. */
export const flaky = task(import.meta, (file, lucky, name = 'Error') => {
  appendFileSync(file, '.');
  const attempt = readFileSync(file).length;
  if (attempt < lucky) throw Object.assign(new Error(`attempt ${attempt}`), { name });
  return attempt;
});

/** Says that it has started, then waits for `gate` to exist. */
export const gated = task(import.meta, async (gate, value) => {
  writeFileSync(1, `started ${value}\n`);
  while (!existsSync(gate)) await setTimeout(5);
  return { value, pid: process.pid };
});
