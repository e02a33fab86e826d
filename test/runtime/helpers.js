import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Runtime, tasksFrom } from 'pilfer';
import { GIVE_UP_MS } from './fixtures/rendezvous.js';

export const fixture = (name) => new URL(`fixtures/${name}`, import.meta.url);
export const fixturePath = (name) => fileURLToPath(fixture(name));
export const tasksIn = (name) => tasksFrom(fixture(name));
export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** A runtime that lasts as long as the test. */
export function runtimeFor(t, workers, options) {
  const runtime = new Runtime({ workers, ...options });
  t.timeout(GIVE_UP_MS);
  t.teardown(() => runtime.close({ timeout: 0 }));
  return runtime;
}

/** Resolves to how a Node process ended, and what it wrote. The promise's `child` is the process. */
export function node(...args) {
  let child;
  const ended = new Promise((resolve) => {
    const options = { timeout: GIVE_UP_MS, maxBuffer: Infinity };
    child = execFile(process.execPath, args, options, (_, stdout, stderr) => {
      resolve({ status: child.exitCode ?? child.signalCode, stdout, stderr });
    });
  });
  return Object.assign(ended, { child });
}

/**
 * Runs `body` as a whole program, in a process of its own. It travels as source, so the only outer names that it may
 * use are `tasks` and the exports of Pilfer and of `rendezvous.js`.
 */
export function program(body, ...args) {
  const source = `
    import * as pilfer from 'pilfer';
    import * as rendezvous from ${JSON.stringify(fixture('rendezvous.js'))};
    import * as tasks from ${JSON.stringify(fixture('tasks.js'))};
    Object.assign(globalThis, pilfer, rendezvous, { tasks });
    await (${body})(...${JSON.stringify(args)});`;
  return node('--input-type=module', '--eval', source);
}

/** How a process ends when it prints just these lines and exits by itself. */
export const printed = (...lines) => ({ status: 0, stdout: lines.map((line) => `${line}\n`).join(''), stderr: '' });
