import { performance } from 'node:perf_hooks';
import { describe, registerHandle } from '../codec/handles.js';
import { cloneError } from '../codec/refusal.js';
import { unwrapPoolMove } from '../codec/transfer.js';
import { isThenable } from '../predicates.js';
import { currentBackend } from '../spawn.js';
import type { Wrapper } from '../tasks/wrapper.js';
import { blame } from './blame.js';
import { Pack } from './pack.js';
import { BATCH_MS } from './sizer.js';

/** A batch that has run this long hands back its other items. That also bounds how long it outlives a cancellation. */
const OVERDUE_MS = 3 * BATCH_MS;

/** Consecutive items, and the index of the first. */
export interface Batch {
  readonly first: number;
  readonly items: Pack;
}

/** The results are those of the batch's first items, and of one at least. */
export type Report = readonly [results: Pack, ms: number, isAsync: boolean];

type BatchArguments = [first: number, items: Pack, mayHandBack: boolean];

export function argumentsFor({ first, items }: Batch): BatchArguments {
  return [first, items, !items.moves];
}

/** One batch's run on a worker. */
class Run {
  private readonly results = Pack.carriedBy(currentBackend().spawner.courier);
  private readonly first: number;
  private readonly items: Pack;
  private readonly startedAt = performance.now();
  private readonly deadline: number;

  constructor(
    private readonly label: string,
    private readonly call: () => unknown,
    private readonly args: unknown[],
  ) {
    const [first, items, mayHandBack] = args.splice(-3, 3, undefined) as BatchArguments;
    this.first = first;
    this.items = items;
    this.deadline = mayHandBack ? this.startedAt + OVERDUE_MS : Infinity;
  }

  start(): Report | Promise<Report> {
    try {
      let result: unknown;
      do {
        result = this.callNext();
        if (isThenable(result)) return this.continueFrom(result);
      } while (this.keep(result));
      return this.report(false);
    } catch (error) {
      throw this.blamed(error);
    }
  }

  private async continueFrom(pending: PromiseLike<unknown>): Promise<Report> {
    try {
      let result: unknown = pending;
      while (this.keep(isThenable(result) ? await result : result)) result = this.callNext();
      return this.report(true);
    } catch (error) {
      throw this.blamed(error);
    }
  }

  private callNext(): unknown {
    this.args[this.args.length - 1] = this.items.take();
    return this.call();
  }

  /** Returns whether to go on to another item. */
  private keep(result: unknown): boolean {
    try {
      this.results.add(unwrapPoolMove(result));
    } catch (error) {
      throw cloneError(error, 'result', this.label);
    }
    return this.results.length < this.items.length && performance.now() < this.deadline;
  }

  private report(isAsync: boolean): Report {
    return [this.results, performance.now() - this.startedAt, isAsync];
  }

  private blamed(error: unknown): unknown {
    return blame(error, 'itemIndex', this.first + this.results.length);
  }
}

/** Turns a task of one item into a task of a batch. */
export class Batcher implements Wrapper {
  constructor(private readonly label: string) {}

  [describe]() {
    return ['Batcher', this.label] as const;
  }

  around(call: () => unknown, args: unknown[]): unknown {
    return new Run(this.label, call, args).start();
  }
}

registerHandle<string>('Batcher', (label) => new Batcher(label));
