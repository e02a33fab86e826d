import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';

/** `.ci/run` installs it, so nothing is skipped there. */
export const hasRedis = spawnSync('redis-server', ['--version']).status === 0;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts a server on loopback that stores nothing. Redis cannot choose a port, so another may take ours first. */
export async function startRedis(...flags) {
  const port = await freePort();
  const server = spawn('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', '', ...flags]);
  const exited = once(server, 'exit');
  const stop = () => {
    server.kill('SIGKILL');
    return exited;
  };
  process.on('exit', stop);
  const log = [];
  for await (const line of createInterface(server.stdout)) {
    if (line.includes('Ready to accept connections')) return { connection: { host: '127.0.0.1', port }, stop };
    log.push(line);
  }
  if (log.some((line) => line.includes('Address already in use'))) return startRedis(...flags);
  throw new Error(`redis-server did not start:\n${log.join('\n')}`);
}
