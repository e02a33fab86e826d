import type { Member } from '../../scheduler/member.js';
import type { TaskId } from '../../scheduler/task-table.js';
import { Encoder } from '../codec/encoder.js';
import { type Described, type Releases, reviveHandle } from '../codec/handles.js';
import { integerWord, isSmallInteger } from '../codec/integers.js';
import { cloneError } from '../codec/refusal.js';
import { unwrapPoolMove } from '../codec/transfer.js';
import { needsNoCopy } from '../predicates.js';
import type { Definition } from '../tasks/definition.js';
import { Body, ContextFlag, Outcome } from './body.js';
import { NO_KEYS, type Payloads } from './payloads.js';

/** Writes how a task ended into its record. A value that cannot be sent becomes a failure that says so. */
export function writeOutcome(
  member: Member,
  payloads: Payloads,
  id: TaskId,
  outcome: Outcome,
  value: unknown,
  task: Pick<Definition, 'label'>,
): Releases | undefined {
  if (isSmallInteger(value)) {
    member.memory.set(id + Body.Inline, integerWord(value));
    member.memory.set(id + Body.Outcome, outcome);
    return undefined;
  }
  const spawner = member.table.spawner(id);
  const encoder = payloads.encoderFor(spawner);
  try {
    encodeOutcome(encoder, outcome, value);
    payloads.write(id, encoder.message, spawner, NO_KEYS);
    member.memory.set(id + Body.Outcome, outcome);
    if (encoder.message.movers.length === 0) return undefined;
    const releases: Releases = [];
    encoder.message.commit(releases);
    return releases;
  } catch (error) {
    payloads.discard(id);
    return writeOutcome(member, payloads, id, ...substitute(outcome, value, error, task), task);
  } finally {
    encoder.release();
  }
}

export function encodeOutcome(encoder: Encoder, outcome: Outcome, value: unknown): void {
  if (outcome === Outcome.Returned) encoder.value(unwrapPoolMove(value));
  else encoder.thrown(value);
}

/** What to send in place of an outcome that could not be sent, because of `error`. */
export function substitute(
  outcome: Outcome,
  value: unknown,
  error: unknown,
  task: Pick<Definition, 'label'>,
): [Outcome, Error] {
  return outcome === Outcome.Returned
    ? [Outcome.Threw, cloneError(error, 'result', task.label)]
    : [outcome, bareCopy(value)];
}

/** All that can be saved of a thrown value that is nested too deeply to walk, or whose getters throw. */
function bareCopy(thrown: unknown): Error {
  try {
    const { name = 'Error', message, stack } = thrown as Error;
    return Object.assign(new Error(String(message)), { name: String(name), stack: String(stack) });
  } catch {
    return new Error('The task threw a value that cannot be read');
  }
}

/** Lets go of the arguments of a task that will never start. A spawner that is alive closes the sockets among them. */
export function dropArguments({ memory }: Member, payloads: Payloads, id: TaskId): void {
  try {
    if (memory.load(id + Body.Context) & ContextFlag.Orphaned) dropResult(payloads.readArguments(id));
  } catch {
    // They were lost with the spawner.
  }
  payloads.discard(id);
}

/** Lets go of a result that nobody will receive. Sockets in it are closed, by being sent nowhere. */
export function dropResult(value: unknown): void {
  if (needsNoCopy(value)) return;
  const encoder = Encoder.acquire();
  try {
    encoder.thrown(value);
  } catch {
    // What was found before the getter that threw is still dropped.
  }
  for (const undelivered of encoder.message.commit()) undelivered();
  encoder.release();
}

/** Closes those of a message's moving handles that no thread has taken. */
export function dropMovers(movers: readonly Described[]): void {
  for (const [kind, description] of movers) dropResult(reviveHandle(kind, description));
}
