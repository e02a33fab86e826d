import type { Transferable } from 'node:worker_threads';
import { Encoder } from '../codec/encoder.js';
import { Letter, type Sealed } from '../sync/letter.js';
import type { Definition } from '../tasks/definition.js';
import type { Outcome } from '../transport/body.js';
import { encodeOutcome, substitute } from '../transport/outcome.js';
import type { Result } from './protocol.js';

/** A smaller buffer is quicker to copy than to move. A guess. */
const MOVED_BYTES = 1 << 12;

export function transfersOf(sealed: Sealed): Transferable[] {
  return sealed.body.byteLength < MOVED_BYTES ? sealed.transfers : [sealed.body, ...sealed.transfers];
}

/** A value that cannot be encoded, or that `send` refuses, is replaced by a failure that says so. */
export function sendResult(
  outcome: Outcome,
  value: unknown,
  task: Pick<Definition, 'label'>,
  send: (result: Result) => void,
): void {
  const encoder = Encoder.acquire();
  try {
    encodeOutcome(encoder, outcome, value);
    send({ outcome, value: new Letter(encoder.message).sealed });
    encoder.message.commit();
  } catch (error) {
    sendResult(...substitute(outcome, value, error, task), task, send);
  } finally {
    encoder.release();
  }
}
