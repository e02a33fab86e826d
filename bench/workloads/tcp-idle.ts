import { type Client, ratesOf } from '../net/client.js';
import { nodeServer, onServers, pilferServer, type Server } from '../net/servers.js';
import { ACTIVE } from '../net/shape.js';
import type { Figure, Sample, Workload } from '../workload.js';

const IDLE = 9000;
/** With the active connections, it keeps every descriptor under `select`'s limit of 1,024. */
const FEW_IDLE = 900;
/** `poll` scans every connection each time, so opening more than this takes it many seconds. */
const SOME_IDLE = 3000;
const WARM_UP_MS = 1500;
const SETTLE_MS = 50;
const MEASURED_MS = 400;
/** "No slowdown", give or take the noise between two short measurements. */
const MOST_SLOWDOWN = 1.1;

/** Resident memory, so that native allocations count. The kernel's share is the same for all, and is left out. */
async function measureMemory(client: Client, server: Server): Promise<Sample> {
  const memoryWith = async (count: number) => {
    await client.run('setIdle', count);
    await server.collectGarbage();
    return process.memoryUsage.rss();
  };
  // The first connections pay for what is made only once, such as compiled code.
  const before = await memoryWith(FEW_IDLE);
  return { memory: ((await memoryWith(FEW_IDLE + IDLE)) - before) / IDLE };
}

export const idleMemory: Workload = {
  description: `${IDLE} more idle connections, handed off, after garbage collection`,
  figures: { memory: { unit: 'bytes each', better: 'lower', targets: [{ versus: ['node-net'], atLeast: 2 }] } },
  contenders: onServers(
    { pilfer: pilferServer('handedOff'), 'pilfer-served': pilferServer('served'), 'node-net': nodeServer },
    measureMemory,
  ),
};

const COUNTS = [0, FEW_IDLE, SOME_IDLE, IDLE];
const figureAt = (count: number) => `${count}-idle`;

/** It counts down, so that any warming up still to come shows as a slowdown rather than hiding one. */
function measureSpeedUpTo(most: number) {
  return async (client: Client): Promise<Sample> => {
    const sample: Sample = {};
    for (const count of COUNTS.filter((count) => count <= most).reverse()) {
      await client.run('setIdle', count);
      await client.run('exchanges', count === most ? WARM_UP_MS : SETTLE_MS);
      sample[figureAt(count)] = (await ratesOf(client, 'exchanges', MEASURED_MS)).efficiency;
    }
    if (most === IDLE) sample.slowdown = sample[figureAt(0)] / sample[figureAt(IDLE)];
    return sample;
  };
}

const speed: Figure = { unit: 'exchanges/CPU s', better: 'higher' };

export const idleSpeed: Workload = {
  description: `${ACTIVE} active connections among idle ones, all handed off, on the default back end and the others`,
  figures: {
    ...Object.fromEntries(COUNTS.map((count) => [figureAt(count), speed])),
    slowdown: { unit: `× with ${IDLE} idle`, better: 'lower', targets: [{ under: MOST_SLOWDOWN }] },
  },
  contenders: {
    ...onServers({ pilfer: pilferServer('handedOff') }, measureSpeedUpTo(IDLE)),
    ...onServers({ 'pilfer-poll': pilferServer('handedOff', { poller: 'poll' }) }, measureSpeedUpTo(SOME_IDLE)),
    ...onServers({ 'pilfer-select': pilferServer('handedOff', { poller: 'select' }) }, measureSpeedUpTo(FEW_IDLE)),
  },
};
