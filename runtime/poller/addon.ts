import { installed, requireDependency } from '../copy.js';
import { coded } from '../errors.js';

/** Negative results other than a negated errno. */
export const enum Result {
  WouldBlock = -100001,
  /** The socket or poller has been closed, or the socket has moved. */
  Stale = -100002,
  PastLimit = -100003,
}

/** An interest is made of the first two. */
export const enum Flag {
  None = 0,
  Readable = 1,
  Writable = 2,
  Hangup = 4,
  Error = 8,
  /** The socket was closed or moved while it was armed. */
  Gone = 16,
}

export const enum Trigger {
  Level,
  Once,
  Edge,
}

/** A handle is a generation times this, plus a slot that no other open socket has. */
export const MAX_SOCKETS = 2 ** 21;
/** Reported after `wake`, with the number of calls in place of flags. */
export const WAKE_TOKEN = -1;
/** The port of a Unix socket, whose "host" is its path. */
export const NO_PORT = -1;

/** Every function returns a negative number on failure. An address comes back as its port, a space and its host. */
export interface Addon {
  /** Opens a socket of the address's family, and returns its handle. */
  open(host: string, port: number, isDatagram: boolean): number;
  /** A handle for a descriptor that `close` will leave open. */
  borrow(fd: number): number;
  accept(handle: number): number;
  bind(handle: number, host: string, port: number): number;
  connect(handle: number, host: string, port: number): number;
  listen(handle: number, backlog: number): number;
  receive(handle: number, into: Uint8Array, notesSender: boolean): number;
  sender(): string;
  send(handle: number, bytes: Uint8Array, offset: number): number;
  sendTo(handle: number, bytes: Uint8Array, host: string, port: number): number;
  shutdown(handle: number): number;
  setOption(handle: number, name: string, value: number): number;
  address(handle: number, ofPeer: boolean): string | number;
  /** Starts a move. If nobody adopts the socket, it closes with the poller `keeper`, unless that is 0. */
  release(handle: number, keeper: number): number;
  /** Finishes a move. Returns the handle of the next generation, and makes the old one stale. */
  adopt(handle: number): number;
  close(handle: number): number;

  backends(): string;
  /** A poller that is not shared ends with the calling thread. */
  createPoller(backend: string, isShared: boolean): number;
  hasEdges(poller: number): number;
  arm(poller: number, handle: number, interest: Flag, trigger: Trigger, token: number): number;
  disarm(poller: number, handle: number): number;
  /** Never blocks. Writes pairs of a token and its flags, and returns how many. */
  collect(poller: number, reports: Float64Array): number;
  /** Returns, perhaps early, when `collect` may find something. */
  block(poller: number, timeoutMs: number): number;
  wake(poller: number): number;
  drain(poller: number): number;
  destroyPoller(poller: number): number;
  createWatcher(poller: number, onEvents: () => void): number;
  setWatcher(watcher: number, isOn: boolean, holdsLoop: boolean): number;
  closeWatcher(watcher: number): number;
}

let loaded: Addon | undefined;

export function addon(): Addon {
  loaded ??= load();
  return loaded;
}

function load(): Addon {
  // Both load it, and then crash the process where it calls libuv.
  if ('bun' in process.versions || 'deno' in process.versions) {
    throw coded(Error, 'ERR_ADDON_MISSING', "Pilfer's networking needs Node's event loop, which Bun and Deno lack");
  }
  const directory = installed('poller-native');
  try {
    return requireDependency<(directory: string) => Addon>('node-gyp-build')(directory);
  } catch (cause) {
    const message =
      "pilfer/net and pilfer/poller need Pilfer's native addon, which could not be loaded. Install a C++17 compiler, " +
      'make and Python, then run `npm rebuild pilfer` (in a clone of Pilfer, `npm run build:addon`).';
    throw Object.assign(coded(Error, 'ERR_ADDON_MISSING', message), { cause });
  }
}
