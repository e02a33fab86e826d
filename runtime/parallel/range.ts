import { ambientSource } from '../cancel/ambient.js';
import type { Source } from '../cancel/source.js';
import { spawnHandle } from '../spawn.js';
import { checkNotBareEntry } from '../tasks/main.js';
import { internalTask, type Task } from '../tasks/task.js';
import { notATask, TaskHandle } from '../tasks/task-handle.js';
import { thisWorker } from '../this-worker.js';
import { checkNumber } from '../validate.js';
import type { Executor } from '../worker/executor.js';
import type { Pack } from './pack.js';
import { failRange } from './piece.js';
import { prepareArguments } from './range-arguments.js';
import { Team } from './team.js';

/**
 * A running piece cannot be split, so none is more than a small part of a worker's share. Towards the end of a sweep
 * they shrink, so that the workers finish together. Time is no guide: cheap indices say nothing of the next ones.
 * All three are guesses.
 */
const LARGEST_PER_SHARE = 32;
const SMALLEST_PER_SHARE = 256;
const TAPER = 3;

/**
 * Works through `lo` to `hi` a piece at a time. At first, and whenever its worker has nothing to steal, it offers the upper half of
 * what is left, so each theft causes another split (lazy binary splitting: Tzannes and others, 2010).
 */
async function sweep(task: TaskHandle, share: number, lo: number, hi: number, packed: Pack): Promise<unknown[]> {
  const args = packed.takeAll();
  const { scheduler } = thisWorker.current as Executor;
  const loop = ambientSource() as Source;
  const smallest = Math.ceil(share / SMALLEST_PER_SHARE);
  const largest = Math.ceil(share / LARGEST_PER_SHARE);
  // No thief could run these any sooner.
  const isSerial = task.settings.key !== undefined || task.settings.strand !== undefined;
  const results: unknown[] = [];
  const offers: Promise<unknown>[] = [];
  for (let from = lo, end = hi; from < end;) {
    if (end - from > smallest && !isSerial && (from === lo || !scheduler.hasLocalWork())) {
      const middle = from + Math.ceil((end - from) / 2);
      const offer = spawnHandle(sweeper.with({ priority: task.settings.priority }), [task, share, middle, end, packed]);
      offer.catch((error) => loop.cancelWhole(error));
      offers.unshift(offer);
      end = middle;
    }
    const to = Math.min(end, from + Math.max(smallest, Math.min(largest, Math.ceil((end - from) / TAPER))));
    try {
      results.push(await spawnHandle(task, [...args, from, to]));
    } catch (error) {
      failRange(loop, error, [from, to]);
    }
    from = to;
  }
  return results.concat(...(await Promise.all(offers)));
}

const sweeper = internalTask('parallel.range', sweep);

export async function range<Args extends unknown[], Returned>(
  start: number,
  end: number,
  task: Task<[lo: number, hi: number, ...args: Args], Returned>,
  ...args: NoInfer<Args>
): Promise<Awaited<Returned>[]> {
  checkNumber('start', start, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, true);
  checkNumber('end', end, start, Number.MAX_SAFE_INTEGER, true);
  if (!(task instanceof TaskHandle)) throw notATask(task);
  checkNotBareEntry(task.definition);
  const [bound, packed] = prepareArguments(task, args);
  // What cancels the task cancels the loop, and reaches the pieces as it does any descendants.
  const { runtime, priority, sources, isShielded } = task.settings;
  const team = new Team(sweeper.using({ runtime, priority, sources, isShielded }), {});
  const piece = bound.using({ sources: [], isShielded: false });
  try {
    return (await team.spawn([piece, (end - start) / team.backend.workers, start, end, packed])) as Awaited<Returned>[];
  } catch (error) {
    team.group.fail(error);
    throw error;
  } finally {
    await team.group.join();
  }
}
