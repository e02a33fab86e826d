import { parentPort, workerData } from 'node:worker_threads';
import { connect } from 'pilfer/net';
import { Poller } from 'pilfer/poller';

const { action, id, backend, address } = workerData;

if (address === undefined) Poller.from(id)[action]();
else {
  const poller = new Poller({ backend });
  const socket = await connect(address);
  poller.add(socket, 'readable', null);
  socket.read();
  parentPort.postMessage('waiting');
  await poller[action]();
}
