import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../net/client.js';
import { onServers, pilferServer } from '../net/servers.js';
import { ACTIVE, PACED_PER_SECOND } from '../net/shape.js';
import type { Sample, Workload } from '../workload.js';

const WARM_UP_MS = 300;
const SPIN_MS = 1000;

async function measure(client: Client): Promise<Sample> {
  const { spawn } = await import('pilfer');
  const { spin } = await import('../net/tasks.js');
  await client.run('exchanges', WARM_UP_MS);
  const hasStarted = new Int32Array(new SharedArrayBuffer(4));
  const spinning = spawn(spin, hasStarted, SPIN_MS);
  while (Atomics.load(hasStarted, 0) === 0) await sleep(1);
  const p99 = await client.run('pacedP99', SPIN_MS);
  await spinning;
  return { p99 };
}

export const besideSpin: Workload = {
  description: `${PACED_PER_SECOND} requests/s on ${ACTIVE} handed-off connections, while a worker spins for a second`,
  figures: { p99: { unit: 'ms', better: 'lower', targets: [{ under: 5 }] } },
  contenders: onServers({ pilfer: pilferServer('handedOff') }, measure),
};
