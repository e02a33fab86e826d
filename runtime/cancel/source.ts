import { setMaxListeners } from 'node:events';

export interface Listener {
  onCancel(reason: unknown): void;
}

/** Something that can be cancelled, once. Like an `AbortController`, at a hundredth of the cost. */
export class Source implements Listener {
  reason: unknown = undefined;
  protected hasFired = false;
  private listeners: Set<Listener> | undefined = undefined;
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

  onCancel(reason: unknown): void {
    if (this.hasFired) return;
    this.hasFired = true;
    this.reason = reason;
    for (const listener of this.listeners ?? []) listener.onCancel(reason);
    this.listeners = undefined;
    this.controller?.abort(reason);
  }
}

const bySignal = new WeakMap<AbortSignal, Source>();

/** However many spawns and waits share a signal, it gets one listener. */
export function sourceOf(signal: AbortSignal): Source {
  const source = bySignal.get(signal) ?? follow(signal);
  // An earlier listener may be what is calling.
  if (signal.aborted) source.onCancel(signal.reason);
  return source;
}

function follow(signal: AbortSignal): Source {
  const source = new Source();
  bySignal.set(signal, source);
  signal.addEventListener('abort', () => source.onCancel(signal.reason), { once: true });
  return source;
}
