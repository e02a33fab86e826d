import { ambientSource } from '../cancel/ambient.js';
import type { Source } from '../cancel/source.js';
import { describe, registerHandle } from '../codec/handles.js';
import { isThenable } from '../predicates.js';
import type { Wrapper } from '../tasks/wrapper.js';
import { blame } from './blame.js';

/** All of a range runs under one token, so cancelling that reaches the rest, however busy their threads are. */
export function failRange(loop: Source, error: unknown, bounds: unknown[]): never {
  if (!loop.cancelled) loop.cancelWhole(blame(error, 'itemRange', bounds));
  throw error;
}

/**
 * Runs around one piece of a range. Its bounds arrive last, since the `count` arguments that they precede may be bound.
 * It reports its own failure, because the thread that spawned it may be deep in another piece.
 */
export class Piece implements Wrapper {
  constructor(private readonly count: number) {}

  [describe]() {
    return ['Piece', this.count] as const;
  }

  around(call: () => unknown, args: unknown[]): unknown {
    const loop = ambientSource() as Source;
    const bounds = args.splice(-2);
    args.splice(args.length - this.count, 0, ...bounds);
    const fail = (error: unknown) => failRange(loop, error, bounds);
    try {
      const result = call();
      return isThenable(result) ? Promise.resolve(result).catch(fail) : result;
    } catch (error) {
      return fail(error);
    }
  }
}

registerHandle<number>('Piece', (count) => new Piece(count));
