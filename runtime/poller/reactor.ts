import { performance } from 'node:perf_hooks';
import { clearTimeout, setImmediate, setTimeout } from 'node:timers';
import { type WaitOptions, whenCancelled } from '../cancel/wait.js';
import { MAX_TIMER_MS } from '../timeout.js';
import { addon, Flag, WAKE_TOKEN } from './addon.js';
import { openPoller } from './backends.js';
import { Registry } from './registry.js';
import type { PollEvent } from './source.js';
import { Watch } from './watch.js';

/** A thread cannot be terminated during a native call, so none lasts longer than this. */
const MAX_BLOCK_MS = 100;

type Wait<Data> = (events: PollEvent<Data>[]) => void;

/** The part of a `Poller` that stays on the thread that made it. */
export class Reactor<Data> {
  readonly id: number;
  readonly registry: Registry<Data>;
  private readonly watch: Watch;
  /** Whether a source's closing or moving ends a wait. */
  private readonly minds: boolean;
  /** Oldest first. */
  private readonly waits = new Set<Wait<Data>>();
  private batch: PollEvent<Data>[] = [];
  private wakes = 0;

  constructor(backend: string | undefined, mindsLostSources: boolean) {
    this.id = openPoller(backend, false);
    this.registry = new Registry(this.id);
    this.minds = mindsLostSources;
    this.watch = new Watch(
      this.id,
      (token, flags) => this.onReport(token, flags),
      () => this.serveWaits(),
    );
  }

  /** Settles only from the event loop, so that a source which is always ready cannot freeze it. */
  wait(timeout: number, options: WaitOptions): Promise<PollEvent<Data>[]> {
    return new Promise((resolve, reject) => {
      const end = () => {
        clearTimeout(timer);
        stopListening?.();
        this.waits.delete(wait);
        if (this.waits.size === 0) this.watch.set(false, false);
      };
      const wait: Wait<Data> = (events) => {
        end();
        resolve(events);
      };
      const expire = () => {
        if (this.waits.has(wait)) this.serveWaits();
        if (this.waits.has(wait)) wait([]);
      };
      const timer = timeout > 0 && timeout <= MAX_TIMER_MS ? setTimeout(expire, timeout) : undefined;
      if (timeout === 0) setImmediate(expire);
      const stopListening = whenCancelled(options, (reason) => {
        end();
        reject(reason);
      });
      this.waits.add(wait);
      this.watch.set(true, true);
    });
  }

  waitSync(timeout: number): PollEvent<Data>[] {
    const deadline = performance.now() + timeout;
    while (this.collect() && this.batch.length + this.wakes === 0) {
      const left = deadline - performance.now();
      if (left <= 0) break;
      addon().block(this.id, Math.ceil(Math.min(left, MAX_BLOCK_MS)));
    }
    return this.batch;
  }

  close(): void {
    this.registry.clear();
    addon().destroyPoller(this.id);
    this.serveWaits();
  }

  private serveWaits(): void {
    const isOpen = this.collect();
    for (const wait of this.waits) {
      if (isOpen && this.batch.length === 0 && this.wakes <= 0) break;
      wait(this.batch);
      this.batch = [];
      this.wakes--;
    }
  }

  private collect(): boolean {
    this.batch = [];
    this.wakes = 0;
    return this.watch.collect();
  }

  private onReport(token: number, flags: Flag): void {
    if (token === WAKE_TOKEN) this.wakes += flags;
    else if (flags === Flag.Gone && this.minds) this.wakes++;
    const event = this.registry.eventFor(token, flags);
    if (event !== undefined) this.batch.push(event);
  }
}
