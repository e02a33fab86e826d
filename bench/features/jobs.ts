// What the workers of Pilfer and of Piscina run. It imports neither.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

export const echo = <Value>(value: Value) => value;
export const increment = (value: number) => value + 1;
export const lengthOf = ({ length }: { length: number }) => length;
export const idOf = ({ id }: { id: number }) => id;
export const lookUp = (table: Map<string, number>, key: string) => table.get(key);
export const lookUpIn = ([table, key]: Parameters<typeof lookUp>) => lookUp(table, key);

export function sumBetween(lo: number, hi: number): number {
  let sum = 0;
  for (let value = lo; value < hi; value++) sum += value;
  return sum;
}

export function* count(end: number): Generator<number> {
  for (let value = 0; value < end; value++) yield value;
}

const BYTES = Buffer.alloc(1 << 22, 1);

/** `/bytes/N` and `/chunks/N` reply with N bytes, whole or one by one. An upload gets one byte once it has all come. */
export const app = (): RequestListener => (request, response) => {
  const [, route, size] = String(request.url).split('/');
  if (route === 'bytes') return void response.end(BYTES.subarray(0, Number(size)));
  if (route === 'upload') return void request.resume().on('end', () => response.end('.'));
  for (let left = Number(size); left > 0; left--) response.write('.');
  response.end();
};

export async function listenHttp(): Promise<number> {
  const server = createServer(app()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}
