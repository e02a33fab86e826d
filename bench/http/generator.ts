// Open-loop load, in a process of its own. A request is timed from when it is issued, even if its connection is still
// busy with the last one, so a stall is not hidden by the requests that it kept from being sent.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentilesOf } from '../percentiles.js';
import { verify } from '../workload.js';
import { BODY, CONNECTIONS, HEAVY_EVERY_MS, type Load, PER_SECOND } from './shape.js';

class Connection {
  private readonly issued: number[] = [];
  private received = '';

  constructor(
    private readonly socket: Socket,
    private readonly path: string,
    private readonly onReply: (issuedAt: number) => void,
  ) {
    socket.setEncoding('latin1').on('data', (text: string) => this.receive(text));
    socket.on('close', () => verify(false));
  }

  get isIdle(): boolean {
    return this.issued.length === 0;
  }

  issue(now: number): void {
    if (this.issued.push(now) === 1) this.send();
  }

  private send(): void {
    this.socket.write(`GET ${this.path} HTTP/1.1\r\nHost: bench\r\n\r\n`);
  }

  private receive(text: string): void {
    this.received += text;
    if (!this.received.endsWith(BODY)) return;
    verify(this.received.startsWith('HTTP/1.1 200'));
    this.received = '';
    this.onReply(this.issued.shift() as number);
    if (!this.isIdle) this.send();
  }
}

const { port, trivial, heavy, warmUpMs, measuredMs }: Load = JSON.parse(process.argv[2]);
const latencies: number[] = [];

async function open(path: string, onReply: (issuedAt: number) => void): Promise<Connection> {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true });
  await once(socket, 'connect');
  return new Connection(socket, path, onReply);
}

function record(issuedAt: number): void {
  if (issuedAt >= start + warmUpMs) latencies.push(performance.now() - issuedAt);
}

const light = await Promise.all(Array.from({ length: CONNECTIONS }, () => open(trivial, record)));
const slow = heavy === undefined ? undefined : await open(heavy, () => {});
const start = performance.now();
for (let now = start, sent = 0, heavySent = 0; now < start + warmUpMs + measuredMs; now = performance.now()) {
  for (; sent < ((now - start) * PER_SECOND) / 1000; sent++) light[sent % CONNECTIONS].issue(now);
  for (; heavySent < (now - start) / HEAVY_EVERY_MS; heavySent++) slow?.issue(now);
  await sleep(1);
}
while (!light.every(({ isIdle }) => isIdle) || slow?.isIdle === false) await sleep(1);
process.stdout.write(JSON.stringify(percentilesOf(latencies)), () => process.exit());
