import { checkSignal, throwIfCancelled, type WaitOptions } from '../cancel/wait.js';
import { describe, registerHandle } from '../codec/handles.js';
import { coded } from '../errors.js';
import { type Checks, checkNumber, checkOptions } from '../validate.js';
import { addon, Result } from './addon.js';
import type { BackendName } from './backends.js';
import { Reactor } from './reactor.js';
import { handleOf, type Interest, type PollEvent, type Readiness, type Source } from './source.js';

export interface PollerOptions {
  /** Default: the first of `backends()`. */
  readonly backend?: BackendName | undefined;
}

export interface PollOptions extends WaitOptions {
  /** In milliseconds. Default: none. */
  readonly timeout?: number | undefined;
}

/** The name is checked against what the addon was built with. */
const POLLER: Checks<PollerOptions> = { backend() {} };
const TIMEOUT = { timeout: (name: string, value: unknown) => checkNumber(name, value, 0, Infinity, false) };
const POLL: Checks<PollOptions> = { ...TIMEOUT, signal: checkSignal };

function timeoutOf(options: PollOptions, checks: typeof TIMEOUT): number {
  checkOptions('options', options, checks);
  throwIfCancelled(options);
  return options.timeout ?? Infinity;
}

/**
 * Reports which sources are ready, for as long as they are. It needs no runtime. Passed to a task, it arrives as a
 * poller that can only `wake` and `close`.
 *
 * @example
 * using poller = new Poller<() => void>();
 * poller.add(listener, 'readable', () => listener.tryAccept()?.close());
 * while (!poller.closed) for (const { data: handler } of await poller.wait()) handler();
 */
export class Poller<Data = unknown> {
  /** Names this poller on any thread; see `Poller.from`. */
  readonly id: number;
  private readonly reactor: Reactor<Data> | undefined;

  constructor(options: PollerOptions = {}) {
    checkOptions('options', options, POLLER);
    this.reactor = new Reactor(options.backend, false);
    this.id = this.reactor.id;
  }

  /** Lets a plain `Worker` wake or close the poller whose `id` it was sent. */
  static from(id: number): Poller<never> {
    checkNumber('id', id, 1, 2 ** 31 - 1, true);
    return Object.assign(Object.create(Poller.prototype), { id });
  }

  get closed(): boolean {
    return addon().hasEdges(this.id) === Result.Stale;
  }

  /** Each event for the source carries `data`. A socket that is closed or moved leaves the poller by itself. */
  add(source: Source, interest: Interest, data: Data): void {
    this.open().registry.add(source, interest, data);
  }

  /** Keeps the source's `data` unless another is given. */
  modify(source: Source, interest: Interest, data?: Data): void {
    this.open().registry.modify(source, interest, data);
  }

  /** Returns whether the source was there. It stays open. */
  remove(source: Source): boolean {
    return this.own().registry.remove(source);
  }

  /** Removes every source. */
  clear(): void {
    this.own().registry.clear();
  }

  /** Resolves to a batch of up to 256 events, or to an empty one at the timeout, a `wake` or `close`. */
  async wait(options: PollOptions = {}): Promise<PollEvent<Data>[]> {
    return this.open().wait(timeoutOf(options, POLL), options);
  }

  /** The same as `wait`, blocking the thread. */
  waitSync(options: Pick<PollOptions, 'timeout'> = {}): PollEvent<Data>[] {
    return this.open().waitSync(timeoutOf(options, TIMEOUT));
  }

  /** Ends the oldest wait, or the next if there is none. Any thread may call it. */
  wake(): void {
    addon().wake(this.id);
  }

  /** Ends every wait, and makes later ones fail with `ERR_POLLER_CLOSED`. Any thread may call it. */
  close(): void {
    if (this.reactor === undefined) addon().destroyPoller(this.id);
    else this.reactor.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  [describe](): readonly [string, number] {
    return ['Poller', this.id];
  }

  private own(): Reactor<Data> {
    if (this.reactor !== undefined) return this.reactor;
    throw coded(Error, 'ERR_POLLER_NOT_OWNED', 'A poller that came from another thread can only wake and close');
  }

  private open(): Reactor<Data> {
    const reactor = this.own();
    if (!this.closed) return reactor;
    // If another thread closed it, this thread's share is still to be let go.
    reactor.close();
    throw coded(Error, 'ERR_POLLER_CLOSED', 'The poller is closed');
  }
}

registerHandle('Poller', Poller.from);

/**
 * Waits until one source is ready. Resolves to `null` at the timeout, and rejects if the source is closed meanwhile.
 *
 * @example
 * if (await waitFor(socket, 'readable', { timeout: 1000 })) console.log(socket.tryRead());
 */
export async function waitFor(
  source: Source,
  interest: Interest,
  options: PollOptions & PollerOptions = {},
): Promise<Readiness | null> {
  const timeout = timeoutOf(options, { ...POLL, ...POLLER });
  const reactor = new Reactor<null>(options.backend, true);
  try {
    reactor.registry.add(source, interest, null);
    const [event] = await reactor.wait(timeout, options);
    if (typeof source !== 'number') handleOf(source);
    if (event === undefined) return null;
    const { data: _, ...readiness } = event;
    return readiness;
  } finally {
    reactor.close();
  }
}
