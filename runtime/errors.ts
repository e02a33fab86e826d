/** The runtime was closed before the task was accepted, or before it finished. */
export class RuntimeClosedError extends Error {
  override readonly name = 'RuntimeClosedError';
  readonly code = 'ERR_RUNTIME_CLOSED';
}

/** The worker died while the task was running. `cause` says why. */
export class WorkerCrashedError extends Error {
  override readonly name = 'WorkerCrashedError';
  readonly code = 'ERR_WORKER_CRASHED';
}

/** The runtime already holds as many unsettled tasks as it can. */
export class QueueFullError extends Error {
  override readonly name = 'QueueFullError';
  readonly code = 'ERR_QUEUE_FULL';
}

/** The task ran for longer than its `timeout`. */
export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';
  readonly code = 'ERR_TIMEOUT';
}

/** An argument or a result cannot be sent to another thread. */
export class DataCloneError extends TypeError {
  override readonly name = 'DataCloneError';
  readonly code = 'ERR_DATA_CLONE';
}

export type ErrorCode =
  | 'ERR_ALREADY_STARTED'
  | 'ERR_CLOSE_FROM_TASK'
  | 'ERR_ENTRY_WITHOUT_MAIN'
  | 'ERR_INVALID_ARG_TYPE'
  | 'ERR_INVALID_ARG_VALUE'
  | 'ERR_OUT_OF_RANGE'
  | 'ERR_SCOPE_ENDED'
  | 'ERR_SPAWN_DURING_IMPORT'
  | 'ERR_TASK_MISMATCH'
  | 'ERR_TASK_NOT_FOUND'
  | 'ERR_TASK_NOT_LOADED'
  | 'ERR_VALUE_LOST';

/** A built-in error with a stable `code`. */
export function coded(kind: ErrorConstructor, code: ErrorCode, message: string): Error {
  const error = Object.assign(new kind(message), { code });
  Error.captureStackTrace(error, coded);
  return error;
}
