import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { connect, listen } from 'pilfer/net';

/** POSIX only. */
export const openDescriptors = () => readdirSync('/dev/fd').length;
export const thread = (workerData) => new Worker(new URL('thread.js', import.meta.url), { workerData });

/** Closes what is being opened when the test ends. */
export async function during(t, opening) {
  const resource = await opening;
  t.teardown(() => resource.close());
  return resource;
}

/** A name in a directory that lasts as long as the test. */
export function temporaryPath(t, name) {
  const directory = mkdtempSync(join(tmpdir(), 'pilfer-'));
  t.teardown(() => rmSync(directory, { recursive: true }));
  return join(directory, name);
}

/** Two ends of a loopback connection, which last as long as the test. */
export async function connectedPair(t, address = { port: 0 }, options = {}) {
  const listener = await listen(address, options);
  const pair = await Promise.all([during(t, connect(listener.address, options)), during(t, listener.accept())]);
  listener.close();
  return pair;
}
