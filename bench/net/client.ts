import { fork } from 'node:child_process';
import { once } from 'node:events';
import { cpuTime, timed } from '../load.js';
import type { LoadName } from './generator.js';

export interface Client {
  run(load: LoadName, amount: number): Promise<number>;
  close(): Promise<unknown>;
}

/** Starts the load generator, and resolves when its active connections are open. */
export async function startClient(port: number): Promise<Client> {
  const child = fork(new URL('generator.js', import.meta.url), [`${port}`], { execArgv: [] });
  child.on('exit', (code, signal) => {
    if (code !== 0) throw new Error(`The load generator failed (${signal ?? `exit code ${code}`})`);
  });
  await once(child, 'message');
  return {
    async run(load, amount) {
      child.send([load, amount]);
      const [result] = await once(child, 'message');
      return result;
    },
    close() {
      child.disconnect();
      return once(child, 'exit');
    },
  };
}

/** How much of a load is done in a second, and in a second of this process's CPU time. */
export async function ratesOf(client: Client, load: LoadName, ms: number) {
  let count = 0;
  let wallMs = 0;
  const cpuMs = await cpuTime(async () => {
    wallMs = await timed(async () => (count = await client.run(load, ms)));
  });
  return { rate: (1000 * count) / wallMs, efficiency: (1000 * count) / cpuMs };
}
