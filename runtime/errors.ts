/** The runtime was closed before the task was accepted, or before it finished. */
export class RuntimeClosedError extends Error {
  override readonly name = 'RuntimeClosedError';
  readonly code = 'ERR_RUNTIME_CLOSED';
}

/** The thread died while the task was running, and `cause` says why; or it died holding the lock that was awaited. */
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

/** A value was sent on a closed channel, or asked of one that is closed and drained. */
export class ChannelClosedError extends Error {
  override readonly name = 'ChannelClosedError';
  readonly code = 'ERR_CHANNEL_CLOSED';
}

/** A subscriber fell further behind than its `Broadcast` holds values for. */
export class LaggedError extends Error {
  override readonly name = 'LaggedError';
  readonly code = 'ERR_LAGGED';
  /** How many values it will never get. */
  readonly missed: number;

  constructor(missed: number = 0) {
    super(`The subscriber fell behind and missed ${missed} ${missed === 1 ? 'value' : 'values'}`);
    this.missed = missed;
  }
}

export type ErrorCode =
  | 'ERR_ADDON_MISSING'
  | 'ERR_ALREADY_REGISTERED'
  | 'ERR_ALREADY_RELEASED'
  | 'ERR_ALREADY_SERVING'
  | 'ERR_ALREADY_STARTED'
  | 'ERR_CLOSE_FROM_TASK'
  | 'ERR_DESCRIPTOR_LIMIT'
  | 'ERR_ENTRY_WITHOUT_MAIN'
  | 'ERR_INVALID_ARG_TYPE'
  | 'ERR_INVALID_ARG_VALUE'
  | 'ERR_JOB_FAILED'
  | 'ERR_JOB_LOST'
  | 'ERR_JOB_PAYLOAD'
  | 'ERR_MEMORY_ALLOCATION_FAILED'
  | 'ERR_NOT_INSTALLED'
  | 'ERR_NOT_REGISTERED'
  | 'ERR_NOT_SHARED'
  | 'ERR_OUT_OF_RANGE'
  | 'ERR_POLLER_CLOSED'
  | 'ERR_POLLER_NOT_OWNED'
  | 'ERR_READ_LIMIT'
  | 'ERR_SCOPE_ENDED'
  | 'ERR_SHARED_MISMATCH'
  | 'ERR_SOCKET_BUSY'
  | 'ERR_SOCKET_CLOSED'
  | 'ERR_SOCKET_MOVED'
  | 'ERR_SPAWN_DURING_IMPORT'
  | 'ERR_SPAWN_FROM_BLOCKING'
  | 'ERR_TASK_MISMATCH'
  | 'ERR_TASK_NOT_FOUND'
  | 'ERR_TASK_NOT_LOADED'
  | 'ERR_UNEXPECTED_EOF'
  | 'ERR_VALUE_LOST'
  | 'ERR_WRITE_QUEUE_FULL';

/** A built-in error with a stable `code`. */
export function coded(kind: ErrorConstructor, code: ErrorCode, message: string): Error {
  const error = Object.assign(new kind(message), { code });
  Error.captureStackTrace(error, coded);
  return error;
}

export function codeOf(error: unknown): unknown {
  return (error as NodeJS.ErrnoException | null | undefined)?.code;
}
