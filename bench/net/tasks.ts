import { task } from 'pilfer';
import type { Socket } from 'pilfer/net';
import { collectGarbage } from './garbage.js';

export const served = task(import.meta, async (socket: Socket) => {
  for await (const chunk of socket) await socket.write(chunk);
});

export const handedOff = task(import.meta, async (socket: Socket): Promise<void> => {
  const chunk = await socket.read();
  if (chunk === null) return;
  await socket.write(chunk);
  socket.handOff(handedOff);
});

export const collect = task(import.meta, collectGarbage);

/** Sets `flag[0]`, then keeps its worker and a core busy. */
export const spin = task(import.meta, (flag: Int32Array, ms: number) => {
  Atomics.store(flag, 0, 1);
  for (const end = performance.now() + ms; performance.now() < end;);
});
