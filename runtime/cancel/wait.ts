/** How Pilfer's own waits are cancelled: by their `signal`, and with the task or scope that they are in. */

import { wrongType } from '../validate.js';
import { ambientSource } from './ambient.js';
import { type Source, sourceOf } from './source.js';

export interface WaitOptions {
  /** Cancels the wait, as cancelling the calling task does. `null` shields it from that too. */
  readonly signal?: AbortSignal | null | undefined;
}

/** For a wait that is not its caller's to cancel, such as a stream's, which runs in whichever task last used it. */
export const SHIELDED: WaitOptions = { signal: null };

export function checkSignal(name: string, value: unknown): void {
  if (value !== null && !(value instanceof AbortSignal)) throw wrongType(name, 'an AbortSignal or null', value);
}

export const NO_SOURCES: readonly Source[] = [];

export function sourcesOf(options: WaitOptions | undefined): readonly Source[] {
  if (options !== undefined && (typeof options !== 'object' || options === null || options instanceof AbortSignal)) {
    throw wrongType('options', 'an object, such as { signal }', options);
  }
  const signal = options?.signal;
  if (signal === null) return NO_SOURCES;
  const ambient = ambientSource();
  if (signal === undefined) return ambient === undefined ? NO_SOURCES : [ambient];
  checkSignal('options.signal', signal);
  return ambient === undefined ? [sourceOf(signal)] : [ambient, sourceOf(signal)];
}

/** Call before an operation has any effect. It also checks the options. */
export function throwIfCancelled(options: WaitOptions | undefined): void {
  const sources = sourcesOf(options);
  for (let index = 0; index < sources.length; index++) sources[index].throwIfCancelled();
}

/**
 * Call, in the same tick as `throwIfCancelled`, when the operation has to wait. `cancel` is called at most once, and
 * never synchronously. Call the function returned, if there is one, when the wait ends.
 */
export function whenCancelled(
  options: WaitOptions | undefined,
  cancel: (reason: unknown) => void,
): (() => void) | undefined {
  const sources = sourcesOf(options);
  if (sources.length === 0) return undefined;
  const stop = () => {
    for (const source of sources) source.unsubscribe(listener);
  };
  const listener = {
    onCancel(reason: unknown) {
      stop();
      cancel(reason);
    },
  };
  for (const source of sources) source.subscribe(listener);
  return stop;
}
