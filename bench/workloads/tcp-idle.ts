import { type Client, ratesOf } from '../net/client.js';
import { nodeServer, onServers, pilferServer, type Server } from '../net/servers.js';
import { ACTIVE } from '../net/shape.js';
import type { Figure, Sample, Workload } from '../workload.js';

const IDLE = 9000;
/** With the active connections, it keeps every descriptor under `select`'s limit of 1,024. */
const FEW_IDLE = 900;
const WARM_UP_MS = 600;
const MEASURED_MS = 250;
/** "No slowdown", give or take the noise between two short measurements. */
const MOST_SLOWDOWN = 1.1;

/** Resident memory, so that native allocations count. The kernel's share is the same for all, and is left out. */
async function measureMemory(client: Client, server: Server): Promise<Sample> {
  const memoryAfterAdding = async (count: number) => {
    await client.run('addIdle', count);
    await server.collectGarbage();
    return process.memoryUsage.rss();
  };
  // The first connections pay for what is made only once, such as compiled code.
  const before = await memoryAfterAdding(FEW_IDLE);
  return { memory: ((await memoryAfterAdding(IDLE)) - before) / IDLE };
}

export const idleMemory: Workload = {
  description: `${IDLE} more idle connections, handed off, after garbage collection`,
  figures: { memory: { unit: 'bytes each', better: 'lower', targets: [{ versus: ['node-net'], atLeast: 2 }] } },
  contenders: onServers(
    { pilfer: pilferServer('handedOff'), 'pilfer-served': pilferServer('served'), 'node-net': nodeServer },
    measureMemory,
  ),
};

const COUNTS = [0, FEW_IDLE, IDLE];
const figureAt = (count: number) => `${count}-idle`;

function measureSpeed(counts: number[]) {
  return async (client: Client): Promise<Sample> => {
    const sample: Sample = {};
    let open = 0;
    for (const count of counts) {
      open += await client.run('addIdle', count - open);
      await client.run('exchanges', count === 0 ? WARM_UP_MS : MEASURED_MS / 2);
      sample[figureAt(count)] = (await ratesOf(client, 'exchanges', MEASURED_MS)).efficiency;
    }
    if (open === IDLE) sample.slowdown = sample[figureAt(0)] / sample[figureAt(IDLE)];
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
    ...onServers(
      { pilfer: pilferServer('handedOff'), 'pilfer-poll': pilferServer('handedOff', { poller: 'poll' }) },
      measureSpeed(COUNTS),
    ),
    ...onServers({ 'pilfer-select': pilferServer('handedOff', { poller: 'select' }) }, measureSpeed([0, FEW_IDLE])),
  },
};
