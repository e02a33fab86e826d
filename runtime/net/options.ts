import { addon, NO_PORT } from '../poller/addon.js';
import { check } from '../poller/system-error.js';
import { type Checks, checkBoolean, checkNumber } from '../validate.js';
import type { Place } from './address.js';

export interface PacketOptions {
  /** The kernel's buffers, in bytes. */
  readonly sendBufferSize?: number | undefined;
  readonly receiveBufferSize?: number | undefined;
  /** How many hops a packet may make, from 1 to 255. */
  readonly ttl?: number | undefined;
}

/** Those that concern only TCP are ignored on a Unix socket. */
export interface SocketOptions extends PacketOptions {
  /** Sends small writes at once, rather than by Nagle's algorithm. Default: true. */
  readonly noDelay?: boolean | undefined;
  /** Milliseconds of silence, rounded up to seconds, after which the peer is probed. Default: 0, for never. */
  readonly keepAlive?: number | undefined;
}

export interface BindOptions {
  /** Lets several sockets bind the port, and the kernel share its traffic among them. */
  readonly reusePort?: boolean | undefined;
  /** Keeps a socket bound to `::` from serving IPv4 too. Default: false. */
  readonly ipv6Only?: boolean | undefined;
}

/** Linux's limit. */
const MAX_KEEP_ALIVE_MS = 32_767_000;

/** @internal */
export function checkPositive(name: string, value: unknown): void {
  checkNumber(name, value, 1, 2 ** 31 - 1, true);
}

/** @internal */
export const PACKET: Checks<PacketOptions> = {
  sendBufferSize: checkPositive,
  receiveBufferSize: checkPositive,
  ttl: (name, value) => checkNumber(name, value, 1, 255, true),
};

/** @internal */
export const SOCKET: Checks<SocketOptions> = {
  ...PACKET,
  noDelay: checkBoolean,
  keepAlive: (name, value) => checkNumber(name, value, 0, MAX_KEEP_ALIVE_MS, false),
};

/** @internal */
export const BIND: Checks<BindOptions> = { reusePort: checkBoolean, ipv6Only: checkBoolean };

type AnyOptions = SocketOptions &
  BindOptions & { readonly [Name in 'broadcast' | 'reuseAddress']?: boolean | undefined };

function isIpv6([host, port]: Place): boolean {
  return port !== NO_PORT && host.includes(':');
}

/** @internal `place` gives the socket's family. */
export function applyOptions(handle: number, place: Place, options: AnyOptions): void {
  const set = (name: string, value: number | boolean | undefined) => {
    if (value !== undefined) check(addon().setOption(handle, name, Number(value)), 'setsockopt');
  };
  set('sendBufferSize', options.sendBufferSize);
  set('receiveBufferSize', options.receiveBufferSize);
  if (place[1] === NO_PORT) return;
  for (const name of ['noDelay', 'broadcast', 'reuseAddress', 'reusePort'] as const) set(name, options[name]);
  set(isIpv6(place) ? 'hopLimit' : 'ttl', options.ttl);
  if (isIpv6(place)) set('ipv6Only', options.ipv6Only);
  if (options.keepAlive !== undefined) set('keepAlive', options.keepAlive > 0);
  if (options.keepAlive) set('keepAliveSeconds', Math.ceil(options.keepAlive / 1000));
}
