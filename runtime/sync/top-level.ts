import { coded } from '../errors.js';
import { thisWorker } from '../this-worker.js';

let isExempt = false;

/** Every worker evaluates a module again, so a lock at its top level would be a lock each, and exclude nothing. */
export function checkNotTopLevel(kind: string): void {
  if (isExempt || thisWorker.modules?.isImportCalling !== true) return;
  throw coded(
    Error,
    'ERR_NOT_SHARED',
    `A ${kind} at the top level of a task module would be a different one on each worker. ` +
      `Declare it with shared(import.meta, () => new ${kind}(...)), or pass it to the tasks as an argument.`,
  );
}

/** Lets `create` make primitives even while a worker is importing a module. */
export function evenAtTopLevel<T>(create: () => T): T {
  const wasExempt = isExempt;
  isExempt = true;
  try {
    return create();
  } finally {
    isExempt = wasExempt;
  }
}
