import { main, task } from 'pilfer';
import { connect, listen, type Socket } from 'pilfer/net';

const echo = task(import.meta, async (socket: Socket) => {
  for await (const chunk of socket) await socket.write(chunk);
});

main(async () => {
  const listener = await listen({ port: 0 });
  listener.serve(echo);
  const socket = await connect(listener.address);
  await socket.write('echo');
  console.log(String(await socket.readExact(4)));
  socket.close();
  listener.close();
});
