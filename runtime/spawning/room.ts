/** Decides when a thread has too many unsettled spawns. Asked only when it needs more records than it has ever had. */

import { TaskRecord } from '../../scheduler/layout.js';
import type { Member } from '../../scheduler/member.js';
import { v8 } from '../copy.js';
import { QueueFullError } from '../errors.js';
import { type Cap, memoryCaps } from '../memory-cap.js';
import type { Definition } from '../tasks/definition.js';

/** A thread keeps the records that it takes, so it may have only this many for each that is left to the others. */
const OWNED_PER_LEFT = 7;
/** More than a suspended parent and its child's promise take of the JavaScript heap. */
const BYTES_PER_TASK = 2048;
/** V8's limit includes the young generation, which can be nearly half of it. */
const FULL_HEAP = 0.5;
/** The rest is for collecting garbage, and for the errors that a refusal leads to. A guess. */
const FULL_CAP = 0.75;
/** No heap is too small for this many. */
const ALWAYS_FIT = 4096;

export class Room {
  private reason = '';
  private caps: readonly Cap[] | undefined = undefined;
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
    const taken = memory.load(layout.records.used) / TaskRecord.Words;
    const left = layout.records.words / TaskRecord.Words - taken;
    if (owned >= left * OWNED_PER_LEFT) return "that is its share of the runtime's";
    if (this.isNearCap(taken)) return 'the process is near its memory limit';
    const { heap_size_limit: limit, used_heap_size: used } = v8().getHeapStatistics();
    return owned * BYTES_PER_TASK > limit && used > limit * FULL_HEAP ? 'its JavaScript heap is nearly full' : '';
  }

  /** Memory that other things have filled is no reason to refuse a few tasks. */
  private isNearCap(tasks: number): boolean {
    this.caps ??= memoryCaps();
    return this.caps.some((cap) => {
      const used = cap.used();
      return used > cap.limit * FULL_CAP && tasks * BYTES_PER_TASK > cap.limit - used;
    });
  }
}
