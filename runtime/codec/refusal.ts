import { DataCloneError } from '../errors.js';

/** Thrown at a value that cannot be sent. Each container that it passes through adds a step to the path. */
export class Refusal {
  readonly reason: string;
  path = '';

  constructor(reason: string) {
    this.reason = reason;
  }
}

/** Returns `error`, having noted that it arose under `key` if it is a refusal. */
export function under(key: string | number, error: unknown): unknown {
  if (error instanceof Refusal) error.path = step(String(key)) + error.path;
  return error;
}

function step(key: string): string {
  if (/^[A-Za-z_$][\w$]*$/.test(key)) return `.${key}`;
  return /^(0|[1-9]\d*)$/.test(key) ? `[${key}]` : `[${JSON.stringify(key)}]`;
}

/** The error that a user sees when the value called `root` could not be sent for a task. */
export function cloneError(error: unknown, root: string, task: string, to?: string): DataCloneError {
  return unsendable(error, `Task ${task}: ${root}`, to);
}

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message === 'Maximum call stack size exceeded';
}

/** The same for any value, given what to call it. */
export function unsendable(error: unknown, name: string, to = 'another thread'): DataCloneError {
  if (error instanceof Refusal) {
    return new DataCloneError(`${name}${error.path} cannot be sent to ${to}: ${error.reason}`);
  }
  const reason = isStackOverflow(error)
    ? 'it is nested too deeply'
    : error instanceof Error
      ? error.message
      : 'reading it threw';
  return new DataCloneError(`${name} cannot be sent to ${to}: ${reason}`, { cause: error });
}
