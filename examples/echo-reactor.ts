/**
 * An echo server on `pilfer/poller`, with one thread and no runtime. Each source is registered with a handler, and a
 * loop calls the handlers of those that are ready.
 *
 *     node dist/examples/echo-reactor.js [port]
 */

import { listen, type Socket } from 'pilfer/net';
import { Poller } from 'pilfer/poller';

type Handler = () => void;

const ACCEPT_PAUSE_MS = 100;

const poller = new Poller<Handler>();
const listener = await listen({ port: Number(process.argv[2] ?? 7000) });

function accept(): void {
  try {
    const socket = listener.tryAccept();
    if (socket) poller.add(socket, 'readable', handler(socket, receive));
  } catch (error) {
    // Without a descriptor to spare the listener stays readable, and the loop would spin.
    console.error(`Cannot accept: ${error}`);
    poller.remove(listener);
    setTimeout(() => poller.add(listener, 'readable', accept), ACCEPT_PAUSE_MS);
  }
}

function receive(socket: Socket): void {
  const chunk = socket.tryRead();
  if (chunk === null) socket.close();
  else if (chunk) send(socket, chunk);
}

/** Nothing more is read until the chunk has gone, so a peer that never reads costs one chunk. */
function send(socket: Socket, chunk: Buffer): void {
  let unsent = chunk.subarray(socket.tryWrite(chunk));
  if (unsent.length === 0) return;
  const sendMore = () => {
    unsent = unsent.subarray(socket.tryWrite(unsent));
    if (unsent.length === 0) poller.modify(socket, 'readable', handler(socket, receive));
  };
  poller.modify(socket, 'writable', handler(socket, sendMore));
}

/** A failure ends only its own connection. A closed socket leaves the poller by itself. */
function handler(socket: Socket, step: (socket: Socket) => void): Handler {
  return () => {
    try {
      step(socket);
    } catch (error) {
      console.error(`Connection lost: ${error}`);
      socket.close();
    }
  };
}

poller.add(listener, 'readable', accept);
console.log('Listening on', listener.address);

while (!poller.closed) {
  for (const { data: handle } of await poller.wait()) handle();
}
