import { throwIfCancelled, type WaitOptions, whenCancelled } from '../cancel/wait.js';
import { coded } from '../errors.js';
import { addon, NO_PORT, Result } from '../poller/addon.js';
import { systemError } from '../poller/system-error.js';
import { type Checks, checkNumber, checkOptions, wrongType } from '../validate.js';
import { Endpoint } from './endpoint.js';

export interface InternetAddress {
  readonly host: string;
  readonly port: number;
  readonly path?: undefined;
}

export interface UnixAddress {
  readonly path: string;
  readonly host?: undefined;
  readonly port?: undefined;
}

export type Address = InternetAddress | UnixAddress;

/** An address whose `host` may be a name, and defaults to 127.0.0.1. */
export type Target = UnixAddress | (Omit<InternetAddress, 'host'> & { readonly host?: string | undefined });

/** @internal An address as the addon takes it. */
export type Place = readonly [host: string, port: number];

function checkText(name: string, value: unknown): void {
  if (typeof value !== 'string' || value === '') throw wrongType(name, 'a string that is not empty', value);
}

const TARGET: Checks<Address> = {
  host: checkText,
  port: (name, value) => checkNumber(name, value, 0, 65535, true),
  path: checkText,
};

/** @internal Options may stand beside the address, as they do in Node, or after it. Returns the two as one. */
export function settingsOf<Options>(target: Target, options: Options, checks: Checks<Options>): Target & Options {
  checkOptions('address', target, { ...TARGET, ...checks });
  checkOptions('options', options, checks);
  if (target.path === undefined ? target.port === undefined : (target.port ?? target.host) !== undefined) {
    throw coded(
      TypeError,
      'ERR_INVALID_ARG_VALUE',
      'address must have either a port, with or without a host, or a path',
    );
  }
  return { ...target, ...options };
}

/** @internal */
export function parseAddress(text: string): Address {
  const gap = text.indexOf(' ');
  const [port, host] = [Number(text.slice(0, gap)), text.slice(gap + 1)];
  return port === NO_PORT ? { path: host } : { host, port };
}

const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const NUMERIC = new RegExp(`^(${OCTET}\\.){3}${OCTET}$|^[^\\0]*:[^\\0]*$`);

/** @internal Gives nothing if there is a name to resolve. */
export function placeOf({ host = '127.0.0.1', port, path }: Target): Place | undefined {
  if (path !== undefined) return [path, NO_PORT];
  return NUMERIC.test(host) ? [host, port] : undefined;
}

/** @internal There is at least one. */
export async function placesOf(target: Target & WaitOptions, family = 0): Promise<Place[]> {
  throwIfCancelled(target);
  const place = placeOf(target);
  if (place !== undefined) return [place];
  const { lookup } = process.getBuiltinModule('node:dns/promises');
  const found = await new Promise<{ address: string }[]>((resolve, reject) => {
    const lookingUp = lookup(target.host as string, { all: true, family });
    const stopListening = whenCancelled(target, reject);
    lookingUp.finally(stopListening).then(resolve, reject);
  });
  return found.map(({ address }) => [address, target.port as number]);
}

/** @internal As `attempted`, with the address in the error. */
export function attemptedAt([host, port]: Place, result: number, syscall: string): number | undefined {
  if (result === Result.WouldBlock) return undefined;
  if (result >= 0) return result;
  if (port === NO_PORT) throw Object.assign(systemError(result, syscall, host), { address: host });
  throw Object.assign(systemError(result, syscall, `${host}:${port}`), { address: host, port });
}

/** @internal Opens a socket for `place`, and closes it again if `prepare` fails. */
export async function openFor(
  place: Place,
  isDatagram: boolean,
  prepare: (endpoint: Endpoint) => unknown,
): Promise<Endpoint> {
  const handle = addon().open(...place, isDatagram);
  attemptedAt(place, handle, 'socket');
  const endpoint = new Endpoint(handle);
  try {
    await prepare(endpoint);
    return endpoint;
  } catch (error) {
    endpoint.close();
    throw error;
  }
}
