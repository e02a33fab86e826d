import { checkSignal, throwIfCancelled, type WaitOptions } from '../cancel/wait.js';
import { addon, Flag } from '../poller/addon.js';
import type { Checks } from '../validate.js';
import { attemptedAt, openFor, type Place, placesOf, settingsOf, type Target } from './address.js';
import { applyOptions, SOCKET, type SocketOptions } from './options.js';
import { Socket } from './socket.js';

export interface ConnectOptions extends SocketOptions, WaitOptions {}

const CONNECT: Checks<ConnectOptions> = { ...SOCKET, signal: checkSignal };

/**
 * Opens a TCP or Unix connection. A name's addresses are tried in turn; if all fail, the last error is the one given.
 *
 * @example
 * using socket = await connect({ host: 'localhost', port: 6379 }, { signal: AbortSignal.timeout(1000) });
 */
export async function connect(address: Target & ConnectOptions, options: ConnectOptions = {}): Promise<Socket> {
  const settings = settingsOf(address, options, CONNECT);
  let failure: unknown;
  for (const place of await placesOf(settings)) {
    throwIfCancelled(settings);
    try {
      return await connectTo(place, settings);
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

async function connectTo(place: Place, options: ConnectOptions): Promise<Socket> {
  const connected = await openFor(place, false, (endpoint) => {
    applyOptions(endpoint.handle, place, { ...options, noDelay: options.noDelay ?? true });
    const attempt = () => attemptedAt(place, addon().connect(endpoint.handle, ...place), 'connect');
    return endpoint.run(Flag.Writable, { attempt }, options);
  });
  return new Socket(connected);
}
