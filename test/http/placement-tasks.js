import { getPriority } from 'node:os';
import { spawn, task } from 'pilfer';
import { connect } from 'pilfer/net';
import { Log, note, noted } from './mirror.js';

async function echoLines(socket) {
  for (let line = await socket.readUntil('\n'); line !== null; line = await socket.readUntil('\n'))
    await socket.write(line);
}

export const echo = task(import.meta, echoLines);

export const dialAndEcho = task(import.meta, async (address) => {
  const socket = await connect(address);
  await echoLines(socket).finally(() => socket.close());
});

/** Long enough to be known for it, and then stuck until the gate opens, if there is a log. */
export const crunch = task(import.meta, (log) => {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  if (log === undefined) return;
  note(log, Log.Started);
  Atomics.wait(log, Log.Gate, 0);
});

export const waitForGate = task(import.meta, (log) => noted(log, Log.Gate));

/** Quick, and never lets its worker run out of tasks until the gate opens. */
export const flood = task(import.meta, (log) => {
  if (Atomics.load(log, Log.Gate) === 0) spawn(flood, log).catch(() => {});
});

export const priority = task(import.meta, () => getPriority());
