import type { Executor } from './worker/executor.js';
import type { Modules } from './worker/modules.js';

/** Set before any user code loads: `current` on a runtime's workers, and `modules` on its blocking threads too. */
export const thisWorker: { current: Executor | undefined; modules: Modules | undefined } = {
  current: undefined,
  modules: undefined,
};
