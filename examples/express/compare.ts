/**
 * Serves the same Express app under `node:cluster` and under Pilfer, and times its cheap route while one client keeps
 * asking for the heavy one.
 *
 *     npm run example:express [seconds]
 */

import cluster from 'node:cluster';
import { once } from 'node:events';
import { Agent, get } from 'node:http';
import { availableParallelism } from 'node:os';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { main, task } from 'pilfer';
import { serve } from 'pilfer/http';
import createApp from './app.js';

const app = task(import.meta, createApp);

const CLIENTS = 16;
const PING_EVERY_MS = 2;
const HASH_PAUSE_MS = 50;

async function timed(port: number, path: string, agent: Agent): Promise<number> {
  const start = performance.now();
  const [response] = await once(get({ host: '127.0.0.1', port, path, agent }), 'response');
  await text(response);
  if (response.statusCode !== 200) throw new Error(`${path} answered ${response.statusCode}`);
  return performance.now() - start;
}

/** Each client has one keep-alive connection. Pings go out on time, whether or not the last has been answered. */
async function pingTimes(port: number, seconds: number): Promise<number[]> {
  const [hasher, ...clients] = Array.from({ length: CLIENTS + 1 }, () => new Agent({ keepAlive: true, maxSockets: 1 }));
  const end = performance.now() + 1000 * seconds;
  const hashing = (async () => {
    while (performance.now() < end) await timed(port, '/hash/secret', hasher).then(() => sleep(HASH_PAUSE_MS));
  })();
  const pings: Promise<number>[] = [];
  while (performance.now() < end) {
    pings.push(timed(port, '/ping', clients[pings.length % CLIENTS]));
    await sleep(PING_EVERY_MS);
  }
  const [times] = await Promise.all([Promise.all(pings), hashing]);
  for (const agent of [hasher, ...clients]) agent.destroy();
  return times.sort((a, b) => a - b);
}

async function report(name: string, port: number, seconds: number): Promise<void> {
  // The first half warms the server up.
  await pingTimes(port, seconds / 2);
  const times = await pingTimes(port, seconds / 2);
  const at = (share: number) => `${times[Math.floor(times.length * share)].toFixed(1).padStart(5)} ms`;
  console.log(`${name.padEnd(12)}  /ping: median ${at(0.5)}, p90 ${at(0.9)}, p99 ${at(0.99)}`);
}

main(async () => {
  if (cluster.isWorker) return void createApp().listen(0, '127.0.0.1');
  const seconds = Number(process.argv[2] ?? 6);
  if (!(seconds > 0 && seconds <= 600)) throw 'Usage: compare [seconds for each server, up to 600]';

  const forks = Array.from({ length: availableParallelism() }, () => once(cluster.fork(), 'listening'));
  const [[{ port }]] = await Promise.all(forks);
  await report('node:cluster', port, seconds);
  cluster.disconnect();

  await using server = await serve(app, { port: 0 });
  await report('pilfer/http', server.address.port as number, seconds);
});
