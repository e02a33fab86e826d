import type { RequestListener } from 'node:http';
import { main, task } from 'pilfer';
import { serve } from 'pilfer/http';
import { connect, listen, type Socket } from 'pilfer/net';

const echo = task(import.meta, async (socket: Socket) => {
  for await (const chunk of socket) await socket.write(chunk);
});

const app = task(import.meta, (): RequestListener => (_, response) => response.end('http'));

main(async () => {
  const listener = await listen({ port: 0 });
  listener.serve(echo);
  const socket = await connect(listener.address);
  await socket.write('echo');
  console.log(String(await socket.readExact(4)));
  socket.close();
  listener.close();

  const server = await serve(app, { port: 0 });
  console.log(await (await fetch(`http://127.0.0.1:${server.address.port}`)).text());
  await server.close();
});
