import { threadId } from 'node:worker_threads';
import { Channel, spawn, task, transfer, yieldNow } from 'pilfer';

export const whichThread = task(import.meta, () => threadId);
export const echo = task(import.meta, (value) => value);
export const moveBack = task(import.meta, (bytes) => transfer(bytes));
export const exit = task(import.meta, () => process.exit(1));

/** Counts its start in `starts[index]`. Its children, if there is room for them, are the next `width`. */
export const tree = task(import.meta, async (starts, width, index) => {
  Atomics.add(starts, index, 1);
  const children = [];
  for (let child = index * width + 1; child <= (index + 1) * width && child < starts.length; child++) {
    children.push(spawn(tree, starts, width, child));
  }
  return (await Promise.all(children)).reduce((sum, size) => sum + size, 1);
});

export const untilCancelled = task(import.meta, async (depth) => {
  if (depth > 0) return spawn(untilCancelled, depth - 1);
  for (;;) await yieldNow();
});

export const spin = task(import.meta, () => {
  for (;;);
});

export const messageOf = (index, bytes) => (index % 2 === 0 ? index : { index, text: 'x'.repeat(bytes) });

export const produce = task(import.meta, async (channel, count, bytes) => {
  for (let index = 0; index < count; index++) await channel.send(messageOf(index, bytes));
  channel.close();
});

export const consume = task(import.meta, async (channel) => {
  const messages = [];
  for await (const message of channel) messages.push(message);
  return messages;
});

/** Outside any scope, so that only this worker's death can cancel the stages. */
export const pipeline = task(import.meta, async (capacity, count, bytes) => {
  const channel = new Channel(capacity);
  try {
    return (await Promise.all([spawn(consume, channel), spawn(produce, channel, count, bytes)]))[0];
  } finally {
    channel.close();
  }
});

export const generate = task(import.meta, function* (count, bytes) {
  for (let index = 0; index < count; index++) yield messageOf(index, bytes);
});

/** Throws if another is inside at the same time. */
export const beAlone = task(import.meta, async (turn, ticket) => {
  Atomics.store(turn, 0, ticket);
  await yieldNow();
  if (Atomics.load(turn, 0) !== ticket) throw new Error('Two tasks were inside at once');
});

export const contend = task(import.meta, async (lock, turn, ticket, rounds) => {
  for (let round = 0; round < rounds; round++) await lock.run(() => beAlone.fn(turn, ticket));
});

export const enterStrand = task(import.meta, (strand, turn, ticket) => spawn(beAlone.with({ strand }), turn, ticket));

export const echoLine = task(import.meta, async (socket) => {
  const line = await socket.readUntil('\n');
  if (line === null) return;
  await socket.write(line);
  socket.handOff(echoLine);
});

export const echoBody = task(import.meta, () => (request, response) => request.pipe(response));

export const ask = task(import.meta, async (socket, line) => {
  await socket.write(line);
  return [await socket.readUntil('\n'), socket];
});
