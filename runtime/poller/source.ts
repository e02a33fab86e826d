import type { Listener } from '../net/listener.js';
import { Resource } from '../net/resource.js';
import type { Socket } from '../net/socket.js';
import type { UdpSocket } from '../net/udp.js';
import { checkNumber, checkOneOf, wrongType } from '../validate.js';
import { addon, Flag } from './addon.js';
import { check } from './system-error.js';

/** A descriptor stays the caller's: make it non-blocking, and remove it from the poller before closing it. */
export type Source = Socket | Listener | UdpSocket | number;

export type Interest = 'readable' | 'writable' | 'both';

/** On `select`, a hang-up or an error shows only as readable or writable, and the next call on the source tells. */
export interface Readiness {
  readonly readable: boolean;
  readonly writable: boolean;
  /** The peer will send no more. Bytes may still be waiting. */
  readonly hangup: boolean;
  readonly error: boolean;
}

export interface PollEvent<Data> extends Readiness {
  readonly data: Data;
}

const INTERESTS = { readable: Flag.Readable, writable: Flag.Writable, both: Flag.Readable | Flag.Writable };

/** @internal */
export function flagsOf(interest: Interest): Flag {
  checkOneOf('interest', interest, Object.keys(INTERESTS));
  return INTERESTS[interest];
}

/** @internal */
export function eventOf<Data>(data: Data, flags: Flag): PollEvent<Data> {
  return {
    data,
    readable: (flags & Flag.Readable) !== 0,
    writable: (flags & Flag.Writable) !== 0,
    hangup: (flags & Flag.Hangup) !== 0,
    error: (flags & Flag.Error) !== 0,
  };
}

/** @internal A descriptor's handle is the caller's to close. */
export function handleOf(source: Source): number {
  if (source instanceof Resource) return source.endpoint.openHandle();
  if (typeof source !== 'number') throw wrongType('source', 'a socket, a listener or a descriptor', source);
  checkNumber('source', source, 0, 2 ** 31 - 1, true);
  return check(addon().borrow(source), 'fcntl');
}
