/** A case is an async function of `call`, a `spawn` that makes the task take one particular route. */

import assert from 'node:assert/strict';
import { spawn, task } from 'pilfer';
import { starts } from './tasks.js';

const STUCK_MS = 30_000;

/** Blocks this worker until the task has started, which only a thief can bring about. */
function spawnForThief(callee, ...args) {
  const before = Atomics.load(starts, 0);
  const promise = spawn(callee, ...args);
  while (Atomics.load(starts, 0) === before) {
    assert.notEqual(Atomics.wait(starts, 0, before, STUCK_MS), 'timed-out', 'nobody stole the task');
  }
  return promise;
}

export async function runCase(url, name, call) {
  const { default: cases } = await import(url);
  await cases[name](call);
}

export const nested = task(import.meta, (url, name, steal) => runCase(url, name, steal ? spawnForThief : spawn));
