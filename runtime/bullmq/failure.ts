/** BullMQ keeps only the message of a failure. Ours has a line for people, and then the thrown value as a payload. */

import { coded } from '../errors.js';
import { show } from '../validate.js';
import { packThrown, unpack } from './payload.js';

const SEPARATOR = '\npilfer: ';

/** What to throw to BullMQ. */
export function toFailure(thrown: unknown, task: string): Error {
  const summary = thrown instanceof Error ? thrown.message : show(thrown);
  const failure = new Error(summary + SEPARATOR + JSON.stringify(packThrown(thrown, task)));
  failure.stack = thrown instanceof Error ? thrown.stack : summary;
  // Other names that BullMQ heeds promise that the job has been moved, which a task cannot do.
  if (thrown instanceof Error && thrown.name === 'UnrecoverableError') failure.name = thrown.name;
  return failure;
}

/** What the task threw, or else why BullMQ itself failed the job. */
export function fromFailure(reason: string, task: string): unknown {
  const start = reason.lastIndexOf(SEPARATOR);
  if (start < 0) return coded(Error, 'ERR_JOB_FAILED', `BullMQ failed a job of task ${task}: ${reason}`);
  return unpack(JSON.parse(reason.slice(start + SEPARATOR.length)));
}
