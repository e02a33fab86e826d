import { coded } from '../errors.js';
import type { TaskOptions } from '../tasks/settings.js';
import { wrongType } from '../validate.js';
import { type Payload, unpack } from './payload.js';

/** A job's data. Its name is the task's. */
export interface Request {
  readonly args: Payload;
  /** Applied on the consumer's runtime. */
  readonly options: Pick<TaskOptions, 'timeout' | 'priority' | 'key'>;
}

export function readRequest(data: Request | null): { args: unknown[]; options: Request['options'] } {
  const args = unpack(data?.args);
  if (!Array.isArray(args)) throw coded(Error, 'ERR_JOB_PAYLOAD', "The job's payload is not a list of arguments");
  const { timeout, priority, key } = data?.options ?? {};
  return { args, options: { timeout, priority, key } };
}

/** The other options are BullMQ's to check. */
export function checkQueue(queueName: unknown, options: { readonly connection?: unknown } | undefined): void {
  if (typeof queueName !== 'string' || queueName === '' || queueName.includes(':')) {
    throw wrongType('The queue name', 'a string that is not empty and has no colon', queueName);
  }
  const connection = options?.connection;
  if (typeof connection !== 'object' || connection === null) {
    throw wrongType('options.connection', 'a Redis client or its options', connection);
  }
}
