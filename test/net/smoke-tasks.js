import { task } from 'pilfer';

export const echo = task(import.meta, async (socket) => {
  for await (const chunk of socket) await socket.write(chunk);
});

export const countLines = task(import.meta, async (socket, count = 1) => {
  const line = await socket.readUntil('\n');
  if (line === null) return;
  if (String(line) === 'fail\n') throw Object.assign(new Error('As asked'), { code: 'ASKED' });
  await socket.write(`${count} ${line}`);
  socket.handOff(countLines, count + 1);
});

export const readLine = task(import.meta, async (socket) => [String(await socket.readUntil('\n')), socket]);
