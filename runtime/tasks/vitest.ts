import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const KEY = 'pilfer.vitest';

// Unlike `process.env.VITEST`, this reaches the threads that a test starts but not its child processes.
if ('__vitest_worker__' in globalThis) setEnvironmentData(KEY, true);

/** Whether the application's modules go through Vite, on this thread or on the one that started it. */
export const isUnderVitest = getEnvironmentData(KEY) === true;
