/**
 * An echo server on `pilfer/net`. Each connection is a task, which starts on whichever worker is free.
 *
 *     node dist/examples/echo-proactor.js [port]
 */

import { main, task } from 'pilfer';
import { listen, type Socket } from 'pilfer/net';

/** Awaiting each write is the backpressure: a peer that stops reading is no longer read from. */
const echo = task(import.meta, async (socket: Socket) => {
  for await (const chunk of socket) await socket.write(chunk);
});

main(async () => {
  const listener = await listen({ port: Number(process.argv[2] ?? 7000) });
  listener.serve(echo, { onError: (error) => console.error(`Connection lost: ${error}`) });
  console.log('Listening on', listener.address);
});
