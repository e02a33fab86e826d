/**
 * A key-value server that speaks enough of Redis's protocol for PING, ECHO, SET and GET.
 *
 *     node dist/examples/key-value/server.js [port]
 *     redis-cli set greeting hello
 *     redis-benchmark -t ping,set,get -P 16
 */

import { main, spawn, task } from 'pilfer';
import { listen, type Socket } from 'pilfer/net';
import { ProtocolError, readCommand, reply, writeReply } from './protocol.js';
import { execute } from './store.js';

/** A command finishes before the next is read, which keeps a pipeline in order and its memory bounded. */
const session = task(import.meta, async (socket: Socket) => {
  try {
    for (let command = await readCommand(socket); command; command = await readCommand(socket)) {
      if (command.length > 0) await writeReply(socket, await spawn(execute, command));
    }
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    await writeReply(socket, reply.error(`Protocol error: ${error.message}`));
    // Closing with input unread would reset the connection, and the client might never see why.
    await socket.shutdown();
    for await (const _ of socket);
  }
});

main(async () => {
  const listener = await listen({ port: Number(process.argv[2] ?? 6379) });
  listener.serve(session, { onError: (error) => console.error(`Connection lost: ${error}`) });
  console.log('Listening on', listener.address);
});
