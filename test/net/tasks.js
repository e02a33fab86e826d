import { spawn, task } from 'pilfer';
import { connect, listen } from 'pilfer/net';
import { arrive, blockUntil } from '../runtime/fixtures/rendezvous.js';

export const echo = task(import.meta, async (socket) => {
  for await (const chunk of socket) await socket.write(chunk);
});

export const countLines = task(import.meta, async (socket, count = 1) => {
  const line = await socket.readUntil('\n');
  if (line === null) return;
  if (String(line) === 'fail\n') throw Object.assign(new Error('As asked'), { code: 'ASKED' });
  if (String(line) === 'exit\n') process.exit(7);
  await socket.write(`${count} ${line}`);
  socket.handOff(countLines, count + 1);
});

/** Answers each line with its worker's id. A line that says `block` then holds that worker. */
export const answerOrBlock = task(import.meta, async function (release, socket) {
  const line = await socket.readUntil('\n');
  if (line === null) return;
  await socket.write(`${this.workerId}\n`);
  if (String(line) === 'block\n') blockUntil(release, 1);
  socket.handOff(answerOrBlock.bind(release));
});

export const writeUnawaited = task(import.meta, (size, next, socket) => {
  socket.setOptions({ sendBufferSize: 2 ** 16 });
  socket.write(Buffer.alloc(size));
  if (next !== null) socket.handOff(next);
});

export const passOn = task(import.meta, (next, socket) => void spawn(next, socket));

export const readLine = task(import.meta, async (socket) => [String(await socket.readUntil('\n')), socket]);

/** Echoes a line, taking each of its bytes in a different task. */
export const echoBytewise = task(import.meta, async (socket) => {
  const byte = await socket.readExact(1);
  await socket.write(byte);
  if (String(byte) === '\n') socket.close();
  else if (byte[0] % 2 === 0) socket.handOff(echoBytewise);
  else await spawn(echoBytewise.with({ key: byte[0] }), socket);
});

/** Cancelled in its first read, it sends back what its second gets. */
export const readAfterCancel = task(import.meta, async (socket, waiting) => {
  const reading = socket.readExact(4);
  arrive(waiting);
  const reason = await reading.catch((error) => error.message);
  await socket.write(`${reason}\n`, { signal: null });
  await socket.write(await socket.readExact(4, { signal: null }), { signal: null });
});

export const dial = task(import.meta, (address) => connect(address));

export const dialThenWait = task(import.meta, async (address, gate) => {
  const socket = await connect(address);
  await socket.write('!');
  blockUntil(gate, 1);
  return { socket };
});

export const serveEcho = task(import.meta, async () => {
  const listener = await listen({ port: 0 });
  listener.serve(echo);
  return listener.address;
});

export const wake = task(import.meta, (poller) => poller.wake());

export const giveUpReading = task(import.meta, async (socket) => {
  await socket.readUntil('\n', { signal: AbortSignal.timeout(1) }).catch(() => {});
  return socket;
});
