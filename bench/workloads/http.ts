import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { stepsFor } from '../calibration.js';
import type { AppName } from '../http/apps.js';
import { nodeCluster, nodeHttp, pilfer, type Server, type StartServer, withPiscina } from '../http/servers.js';
import {
  BACKEND_MS,
  CONNECTIONS,
  HEAVY_EVERY_MS,
  HEAVY_MS,
  type Load,
  PER_SECOND,
  WRK_CONNECTIONS,
} from '../http/shape.js';
import { cpuTime } from '../load.js';
import { percentileFigures } from '../percentiles.js';
import { WORKERS } from '../settings.js';
import { type Outcome, type Sample, verify, type Workload } from '../workload.js';

const run = promisify(execFile);
const GENERATOR = fileURLToPath(new URL('../http/generator.js', import.meta.url));
const WARM_UP_MS = 2000;
const MEASURED_MS = 3000;
const TRIVIAL = `${PER_SECOND} trivial requests/s on ${CONNECTIONS} connections`;

function on(app: AppName, servers: Record<string, StartServer>, measure: (server: Server) => Promise<Outcome>) {
  const contender = (start: StartServer) => async () => {
    // Before the server starts, so that its threads and processes inherit it.
    stepsFor(HEAVY_MS);
    const server = await start(app);
    return typeof server === 'string' ? { skipped: server } : measure(server);
  };
  return Object.fromEntries(Object.entries(servers).map(([name, start]) => [name, contender(start)]));
}

async function latencies({ port }: Server, paths: Pick<Load, 'trivial' | 'heavy'>): Promise<Sample> {
  const load: Load = { port, ...paths, warmUpMs: WARM_UP_MS, measuredMs: MEASURED_MS };
  return JSON.parse((await run(process.execPath, [GENERATOR, JSON.stringify(load)])).stdout);
}

export const mixed: Workload = {
  description: `${TRIVIAL}, and one every ${HEAVY_EVERY_MS} ms whose handler computes for ${HEAVY_MS} ms`,
  figures: percentileFigures('ms', { p99: [{ versus: ['node-cluster'], atLeast: 15 }] }),
  contenders: on('plain', { pilfer: pilfer(), 'node-cluster': nodeCluster, 'node-http': nodeHttp }, async (server) => ({
    sample: await latencies(server, { trivial: '/', heavy: '/inline' }),
  })),
};

export const mixedBackend: Workload = {
  description: `as mixed, but the trivial requests await a ${BACKEND_MS} ms backend and the heavy work is offloaded`,
  // A millisecond more than the backend and its timer take.
  figures: percentileFigures('ms', { p99: [{ versus: ['piscina'], atLeast: (BACKEND_MS + 2) / (BACKEND_MS + 3) }] }),
  contenders: on('plain', { pilfer: pilfer(), piscina: withPiscina }, async (server) => ({
    sample: await latencies(server, { trivial: '/backend', heavy: '/offload' }),
  })),
};

/** Heavy tasks a second, with enough queued to keep every worker busy until `until` settles. */
async function batchRate({ offload }: Server, until: Promise<unknown>): Promise<number> {
  const finishedAt: number[] = [];
  let isOver = false;
  const lane = async () => {
    while (!isOver) {
      verify((await offload(stepsFor(HEAVY_MS))) > 0);
      finishedAt.push(performance.now());
    }
  };
  const lanes = Array.from({ length: 4 * WORKERS }, lane);
  await until.finally(() => (isOver = true));
  await Promise.all(lanes);
  const steady = finishedAt.slice(2 * WORKERS, -WORKERS);
  return (1000 * (steady.length - WORKERS)) / (steady[steady.length - 1] - steady[WORKERS - 1]);
}

export const saturated: Workload = {
  description: `${TRIVIAL}, while a batch of ${HEAVY_MS} ms tasks keeps every core busy`,
  figures: {
    ...percentileFigures('ms', { p99: [{ versus: ['piscina'], atLeast: 1 }] }),
    'batch slowdown': { unit: '%', better: 'lower', targets: [{ under: 15 }] },
  },
  contenders: on('plain', { pilfer: pilfer(), piscina: withPiscina }, async (server) => {
    const alone = await batchRate(server, new Promise((resolve) => setTimeout(resolve, WARM_UP_MS)));
    const loaded = latencies(server, { trivial: '/' });
    const beside = await batchRate(server, loaded);
    return { sample: { ...(await loaded), 'batch slowdown': 100 * (1 - beside / alone) } };
  }),
};

async function wrk({ port }: Server, ms: number): Promise<number> {
  const { stdout } = await run('wrk', ['-t1', `-c${WRK_CONNECTIONS}`, `-d${ms / 1000}s`, `http://127.0.0.1:${port}/`]);
  verify(!/Non-2xx|Socket errors/.test(stdout));
  return Number(/(\d+) requests in/.exec(stdout)?.[1]);
}

async function flood(server: Server): Promise<Outcome> {
  try {
    await wrk(server, WARM_UP_MS);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { skipped: 'wrk is not installed' };
    throw error;
  }
  let count = 0;
  const cpuMs = await cpuTime(async () => (count = await wrk(server, WARM_UP_MS)));
  return { sample: { efficiency: (1000 * count) / cpuMs, rate: (1000 * count) / WARM_UP_MS } };
}

export function hello(app: AppName, atLeast: number): Workload {
  return {
    description: `hello world (${app}) on one worker, from wrk on ${WRK_CONNECTIONS} connections`,
    figures: {
      efficiency: { unit: 'requests/CPU s', better: 'higher', targets: [{ versus: ['node-http'], atLeast }] },
      rate: { unit: 'requests/s', better: 'higher' },
    },
    contenders: on(
      app,
      { pilfer: pilfer({ workers: 1 }), 'pilfer-all-workers': pilfer(), 'node-http': nodeHttp },
      flood,
    ),
  };
}
