import { setMaxListeners } from 'node:events';
import { shallowly } from './shallow.js';

export interface Listener {
  onCancel(reason: unknown): void;
}

/** Something that can be cancelled, once. Like an `AbortController`, at a hundredth of the cost. */
export class Source implements Listener {
  reason: unknown = undefined;
  /** Unlike `cancelled`, it looks for no news. */
  hasFired = false;
  protected listeners: Set<Listener> | undefined = undefined;
  private controller: AbortController | undefined = undefined;

  get cancelled(): boolean {
    return this.hasFired;
  }

  get signal(): AbortSignal {
    if (this.controller === undefined) {
      this.controller = new AbortController();
      // Any number of tasks may share it.
      setMaxListeners(0, this.controller.signal);
    }
    if (this.cancelled) this.controller.abort(this.reason);
    return this.controller.signal;
  }

  /** The nearest source, from this one up, that other threads can see. */
  get shared(): Source | undefined {
    return undefined;
  }

  /** Whether it stands for a scope, whose tasks go down with the thread that it is on. */
  get isScope(): boolean {
    return false;
  }

  /** These two bracket the life of whatever runs under this source. */
  retain(): void {}
  release(): void {}

  throwIfCancelled(): void {
    if (this.cancelled) throw this.reason;
  }

  subscribe(listener: Listener): void {
    this.listeners ??= new Set();
    this.listeners.add(listener);
  }

  unsubscribe(listener: Listener): void {
    this.listeners?.delete(listener);
  }

  /** Cancels the whole of the scope or task that this source stands for, and not just a stolen part of it. */
  cancelWhole(reason: unknown): void {
    this.onCancel(reason);
  }

  onCancel(reason: unknown): void {
    if (this.hasFired) return;
    this.hasFired = true;
    this.reason = reason;
    shallowly(() => {
      for (const listener of this.listeners ?? []) listener.onCancel(reason);
      this.listeners = undefined;
      this.controller?.abort(reason);
    });
  }
}

/** It listens only while it has listeners itself: Node never collects an `AbortSignal.any` that is listened to. */
class Follower extends Source {
  constructor(private readonly followed: AbortSignal) {
    super();
  }

  override get cancelled(): boolean {
    if (!this.hasFired && this.followed.aborted) this.onAbort();
    return this.hasFired;
  }

  override subscribe(listener: Listener): void {
    if (!this.listeners?.size) this.followed.addEventListener('abort', this.onAbort, { once: true });
    super.subscribe(listener);
  }

  override unsubscribe(listener: Listener): void {
    super.unsubscribe(listener);
    if (!this.listeners?.size) this.followed.removeEventListener('abort', this.onAbort);
  }

  private readonly onAbort = (): void => this.onCancel(this.followed.reason);
}

const bySignal = new WeakMap<AbortSignal, Source>();

/** However many spawns and waits share a signal, it gets one listener. */
export function sourceOf(signal: AbortSignal): Source {
  let source = bySignal.get(signal);
  if (source === undefined) {
    source = new Follower(signal);
    bySignal.set(signal, source);
  }
  return source;
}
