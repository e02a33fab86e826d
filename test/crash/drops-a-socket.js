import { Channel } from 'pilfer';
import { connect, listen } from 'pilfer/net';

const listener = await listen({ port: 0 });
const [client, socket] = await Promise.all([connect(listener.address), listener.accept()]);
listener.close();
new Channel(1).trySend(socket);
const collecting = setInterval(globalThis.gc, 50);
console.log(await client.read());
clearInterval(collecting);
