import { whichThread } from './tasks.js';

const threads = new Map();
process.on('worker', (worker) => {
  const { threadId } = worker;
  threads.set(
    threadId,
    worker.once('exit', () => threads.delete(threadId)),
  );
});

export const terminate = (threadId) => threads.get(threadId)?.terminate();

/** Terminates one of a runtime's workers, wherever it has got to. It waits for one that has loaded the tasks. */
export async function terminateOne(runtime, random, delay) {
  const id = await runtime.spawn(whichThread.with({ key: random.below(1e6), signal: null }));
  await delay();
  await terminate(id);
}
