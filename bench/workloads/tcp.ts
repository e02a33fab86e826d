import { ratesOf } from '../net/client.js';
import type { LoadName } from '../net/generator.js';
import { nodeServer, onServers, pilferServer, type StartServer, type Style } from '../net/servers.js';
import { ACTIVE, BULK_BYTES, MESSAGE_BYTES } from '../net/shape.js';
import type { Workload } from '../workload.js';

const WARM_UP_MS = 2000;
const MEASURED_MS = 1000;

function compare(load: LoadName, servers: Record<string, StartServer>): Workload['contenders'] {
  return onServers({ ...servers, 'node-net': nodeServer }, async (client) => {
    await client.run(load, WARM_UP_MS);
    return ratesOf(client, load, MEASURED_MS);
  });
}

/** The generator can be what limits `rate`, but `efficiency` counts the server's time alone. */
function figures(unit: string, judged: 'efficiency' | 'rate', atLeast: number): Workload['figures'] {
  const both: Workload['figures'] = {
    efficiency: { unit: `${unit}/CPU s`, better: 'higher' },
    rate: { unit: `${unit}/s`, better: 'higher' },
  };
  both[judged].targets = [{ versus: ['node-net'], atLeast }];
  return both;
}

function exchanges(style: Style, how: string, atLeast: number): Workload {
  return {
    description: `${MESSAGE_BYTES} bytes echoed on each of ${ACTIVE} connections, ${how}`,
    figures: figures('exchanges', 'efficiency', atLeast),
    contenders: compare('exchanges', {
      pilfer: pilferServer(style),
      'pilfer-one-worker': pilferServer(style, { workers: 1 }),
    }),
  };
}

function levelWithNode(load: LoadName, unit: string, description: string): Workload {
  return {
    description,
    figures: figures(unit, 'rate', 1),
    contenders: compare(load, { pilfer: pilferServer('served') }),
  };
}

export const tcp = exchanges('served', 'a task for each connection', 1.3);
export const handOff = exchanges('handedOff', 'handed off after every exchange', 1);
export const bulk = levelWithNode('megabytes', 'MB', `one connection echoed, in writes of ${BULK_BYTES / 1024} KiB`);
export const connections = levelWithNode('connections', 'connections', 'connect, make one exchange and close');
