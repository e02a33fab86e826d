import { checkOneOf } from '../validate.js';
import { addon } from './addon.js';
import { check } from './system-error.js';

export type BackendName = 'epoll' | 'kqueue' | 'iocp' | 'poll' | 'select';

/**
 * The back ends built for this platform. The first is the default.
 *
 * @example
 * backends(); // ['epoll', 'poll', 'select'] on Linux
 */
export function backends(): BackendName[] {
  return addon().backends().split(' ') as BackendName[];
}

/** @internal */
export function openPoller(backend: string | undefined, isShared: boolean): number {
  const name = backend === undefined ? backends()[0] : backend;
  checkOneOf('The back end', name, backends());
  return check(addon().createPoller(name, isShared), name);
}
