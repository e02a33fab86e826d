import { map, stream } from './map.js';
import { range } from './range.js';

export type { Indexed, StreamOptions } from './map.js';
export type { MapOptions } from './pipeline.js';

/** Loops over every worker, which choose their own batch sizes. The first failure cancels the rest of a loop. */
export const parallel = {
  /**
   * Runs `task` on each item, and resolves to the results in the order of the input, which is read lazily. A failure
   * rejects with the task's own error, whose `itemIndex` says which item it was.
   *
   * @example
   * const pages = await parallel.map(urls, download, { concurrency: 8 });
   */
  map,

  /**
   * Like `map`, but gives each result as it comes, in bounded memory, so the input may be endless. Leaving the loop
   * early closes the input and cancels the items in flight.
   *
   * @example
   * for await (const { index, value } of parallel.stream(lines, parse)) console.log(index, value);
   */
  stream,

  /**
   * Calls `task(lo, hi, ...args)` on pieces that cover `start` up to but not including `end`, and resolves to their
   * results in order. A typed array in `args` must be shared. A failure's `itemRange` is its piece's `[lo, hi]`.
   *
   * @example
   * const pixels = sharedArray(Uint8Array, width * height);
   * await parallel.range(0, height, renderRows, pixels);
   */
  range,
} as const;
