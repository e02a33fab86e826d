import { performance } from 'node:perf_hooks';
import type { WaitOptions } from '../cancel/wait.js';
/** @internal */
import { backendFor } from '../spawn.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { argumentsFor, type Batch, Batcher, type Report } from './batch.js';
import { blame } from './blame.js';
import { Feed, type Items } from './feed.js';
import { Sizer } from './sizer.js';
import { Team } from './team.js';

export interface MapOptions extends WaitOptions {
  /** The most items that may have been read and not yet finished. By default, enough to keep the workers busy. */
  readonly concurrency?: number | undefined;
  /** Called as items finish, often for many at once. `total` is known for an array, a typed array, a set or a map. */
  readonly onProgress?: ((done: number, total?: number) => void) | undefined;
}

/** The results of consecutive items, and the index of the first. */
export interface Chunk {
  readonly first: number;
  readonly values: readonly unknown[];
}

/** How many windows of items may have been read and not yet consumed. The slack rides out an item that is slow. */
const WINDOWS_HELD = 4;

function sizeOf(items: Items<unknown>): number | undefined {
  if (items instanceof Set || items instanceof Map) return items.size;
  return Array.isArray(items) || ArrayBuffer.isView(items) ? (items as ArrayLike<unknown>).length : undefined;
}

/**
 * Keeps the workers supplied with batches, and gives out their results.
 *
 * @internal
 */
export class Pipeline {
  private readonly team: Team;
  private readonly sizer: Sizer;
  private readonly feed: Feed;
  private readonly total: number | undefined;
  /** By first index, in the order that they finished. */
  private readonly finished = new Map<number, Chunk>();
  private inFlight = 0;
  private done = 0;
  private consumed = 0;
  /** Time spent reading the source since the last report. It counts as the items' cost, lest a batch be slow to fill. */
  private readMs = 0;
  private wake: (() => void) | undefined = undefined;

  constructor(
    items: Items<unknown>,
    task: TaskHandle,
    private readonly options: MapOptions,
  ) {
    const { label } = task.definition;
    const { timeout, strand } = task.settings;
    this.total = sizeOf(items);
    this.feed = new Feed(items, label, backendFor(task).spawner.courier, {
      onChange: this.advance,
      onError: this.fail,
    });
    this.team = new Team(task.wrappedIn(new Batcher(label)), options);
    this.team.group.subscribe({ onCancel: () => this.wake?.() });
    // A timeout and a turn in a strand belong to a spawn, so an item with either needs its own.
    const mayBatch = timeout === undefined && strand === undefined;
    this.sizer = new Sizer(this.team.backend.workers, options.concurrency, mayBatch);
  }

  /** However it ends, every item has stopped by then. */
  async *chunks(ordered: boolean): AsyncGenerator<Chunk, void, undefined> {
    const { feed, finished } = this;
    try {
      for (this.advance(); !feed.isDone || this.consumed < feed.count;) {
        this.throwIfCancelled();
        const chunk = ordered ? finished.get(this.consumed) : finished.values().next().value;
        if (chunk === undefined) {
          await new Promise<void>((resolve) => {
            this.wake = resolve;
          });
          continue;
        }
        finished.delete(chunk.first);
        yield chunk;
        this.consumed += chunk.values.length;
        this.advance();
      }
      this.throwIfCancelled();
    } finally {
      await this.stop();
    }
  }

  throwIfCancelled(): void {
    this.team.group.throwIfCancelled();
  }

  private async stop(): Promise<void> {
    const { group } = this.team;
    // Items that have finished may have left children, which are not to be cancelled.
    if (!this.feed.isDone || this.done < this.feed.count) group.cancel();
    const [closed] = await Promise.allSettled([this.feed.close(), group.join()]);
    // As in a `for` loop, an earlier failure wins.
    if (closed.status === 'rejected' && group.failure === undefined) throw closed.reason;
  }

  private readonly fail = (error: unknown): void => this.team.group.fail(error);

  private readonly advance = (): void => {
    try {
      while (this.inFlight < this.sizer.batches && !this.team.group.cancelled) {
        const batch = this.feed.ready.shift() ?? this.read();
        if (batch === undefined) break;
        this.launch(batch);
      }
    } catch (error) {
      this.fail(error);
    }
    this.wake?.();
  };

  private read(): Batch | undefined {
    const { feed } = this;
    const { size, window } = this.sizer;
    const end = feed.count + size;
    if (feed.isDone || feed.isReading) return undefined;
    if (end - this.done > window || end - this.consumed > window * WINDOWS_HELD) return undefined;
    const startedAt = performance.now();
    feed.read(size);
    this.readMs += performance.now() - startedAt;
    return feed.ready.shift();
  }

  private async launch(batch: Batch): Promise<void> {
    let report: Report | undefined;
    this.inFlight++;
    try {
      report = (await this.team.spawn(argumentsFor(batch))) as Report;
      this.inFlight--;
      this.accept(batch, report);
      this.advance();
    } catch (error) {
      // The worker blames an item for what it throws, but cannot for a timeout or its own death.
      const isItemsFault = report === undefined && batch.items.length === 1 && !this.team.group.cancelled;
      this.fail(isItemsFault ? blame(error, 'itemIndex', batch.first) : error);
    }
  }

  private accept(batch: Batch, [results, ms, isAsync]: Report): void {
    const { sizer } = this;
    const isCutShort = results.length < batch.items.length;
    if (isCutShort) sizer.forget();
    sizer.record(results.length, Math.max(ms, this.readMs), isAsync);
    this.readMs = 0;
    if (isCutShort) this.feed.handBack(batch, results.length, sizer.size);
    this.finished.set(batch.first, { first: batch.first, values: results.takeAll() });
    this.done += results.length;
    this.options.onProgress?.(this.done, this.total);
  }
}
