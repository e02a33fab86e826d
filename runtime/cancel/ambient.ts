import { AsyncLocalStorage } from 'node:async_hooks';
import type { Source } from './source.js';

/** A cancellable task or a scope, for as long as it lasts. Timers that it leaves behind still hold the frame. */
export interface Frame {
  source: Source | undefined;
}

/** Until it is first entered, it costs promises nothing. */
const frames = new AsyncLocalStorage<Frame | undefined>();
let open = 0;

/** What cancels the code that is calling, if anything does. */
export function ambientSource(): Source | undefined {
  return open === 0 ? undefined : frames.getStore()?.source;
}

/** Makes `frame.source` ambient for `body` and all that it awaits, until `closeFrame`. */
export function openFrame<T>(frame: Frame, body: () => T): T {
  open++;
  return frames.run(frame, body);
}

export function closeFrame(frame: Frame): void {
  frame.source = undefined;
  open--;
}

export function outsideFrames<T>(body: () => T): T {
  return open === 0 ? body() : frames.run(undefined, body);
}
