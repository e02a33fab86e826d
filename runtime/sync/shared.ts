import { coded } from '../errors.js';
import { isSameMark, type OwnModule, Place } from '../tasks/place.js';
import { checkFunction } from '../validate.js';
import { depot } from './depot/client.js';
import { encodeCopy, seal, unseal } from './letter.js';
import { makePermanent } from './state.js';
import { evenAtTopLevel } from './top-level.js';

/** How many declarations each module has made on this thread. */
const counts = new Map<string, number>();
const creating = new Set<string>();

/**
 * Declares a channel, a lock or a shared array, or plain data that holds some, at a module's top level. `create` runs
 * once in the process, on whichever thread comes first, and every thread gets that value. CommonJS passes `__filename`.
 *
 * @example
 * const hits = shared(import.meta, () => ({ lock: new Mutex(), counts: sharedArray(Int32Array, 256) }));
 */
export function shared<T>(module: OwnModule, create: () => T): T {
  const place = new Place(shared, 'The first argument of shared', module);
  checkFunction('The second argument of shared', create);
  const { url } = place;
  if (creating.has(url)) throw coded(Error, 'ERR_SHARED_MISMATCH', 'shared cannot be called inside another shared');
  const ordinal = counts.get(url) ?? 0;
  counts.set(url, ordinal + 1);
  const name = `${ordinal} ${url}`;
  const site = place.mark();

  const existing = depot().claim(name);
  if (existing !== undefined && isSameMark(existing.site, site)) return unseal(existing.value) as T;
  if (existing !== undefined) {
    throw coded(
      Error,
      'ERR_SHARED_MISMATCH',
      `The shared value at ${url}:${site} is at ${existing.site} on another thread. ` +
        'Declare shared values at the top level of their module, in the same order on every thread.',
    );
  }

  creating.add(url);
  try {
    const value = evenAtTopLevel(create);
    const { sealed } = seal(encodeCopy(value, 'shared: value'));
    for (const buffer of sealed.shared) makePermanent(buffer);
    depot().declare(name, { site, value: sealed });
    return value;
  } catch (error) {
    depot().declare(name, undefined);
    throw error;
  } finally {
    creating.delete(url);
  }
}
