/** Decides when a thread has too many unsettled spawns. Asked only when it needs more records than it has ever had. */

import { getHeapStatistics } from 'node:v8';
import { TaskRecord } from '../../scheduler/layout.js';
import type { Member } from '../../scheduler/member.js';
import { QueueFullError } from '../errors.js';
import type { Definition } from '../tasks/definition.js';

/** A thread keeps the records that it takes, so it may have only this many for each that is left to the others. */
const OWNED_PER_LEFT = 7;
/** More than a suspended parent and its child's promise take of the JavaScript heap. */
const BYTES_PER_TASK = 2048;
/** V8's limit includes the young generation, which can be nearly half of it. */
const FULL_HEAP = 0.5;
/** No heap is too small for this many. */
const ALWAYS_FIT = 4096;

export class Room {
  private reason = '';
  /** A loop that is refused millions of times would otherwise fill the heap with errors. */
  private last: { readonly definition: Definition; readonly error: Error } | undefined = undefined;

  constructor(private readonly member: Member) {}

  readonly mayGrow = (owned: number): boolean => {
    const reason = owned < ALWAYS_FIT ? '' : this.objection(owned);
    if (reason !== this.reason) this.last = undefined;
    this.reason = reason;
    return reason === '';
  };

  refusal(definition: Definition): Error {
    if (this.last?.definition !== definition) {
      const why = this.reason || 'the runtime holds no more';
      const message = `Task ${definition.label} was refused: this thread has ${this.member.pool.inUse} unsettled, and ${why}`;
      this.last = { definition, error: new QueueFullError(message) };
    }
    return this.last.error;
  }

  private objection(owned: number): string {
    const { memory, layout } = this.member;
    const left = (layout.records.words - memory.load(layout.records.used)) / TaskRecord.Words;
    if (owned >= left * OWNED_PER_LEFT) return "that is its share of the runtime's";
    const { heap_size_limit: limit, used_heap_size: used } = getHeapStatistics();
    return owned * BYTES_PER_TASK > limit && used > limit * FULL_HEAP ? 'its JavaScript heap is nearly full' : '';
  }
}
