import { Session } from 'node:inspector/promises';

/** Unlike `gc()`, this also shrinks the young generation, whose size follows recent traffic rather than what is held. */
export async function collectGarbage(): Promise<void> {
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  // Disconnecting inside the reply's callback would deadlock.
  await new Promise(setImmediate);
  session.disconnect();
}
