import type { Executor } from './worker/executor.js';

/** Set on a runtime's worker threads before they load any user code. */
export const thisWorker: { current: Executor | undefined } = { current: undefined };
