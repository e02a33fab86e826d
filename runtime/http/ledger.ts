import { Buffer } from 'node:buffer';
import { timeWord } from '../clock.js';
import { Socket } from '../net/socket.js';
import { addon, MAX_SOCKETS } from '../poller/addon.js';

const enum Header {
  IsClosing,
  /** One more than the highest slot ever entered. */
  Extent,
  Words = 16,
}

const enum Entry {
  /** With the entry's index, this makes the socket's handle. Stored last, and zero for none. */
  Generation,
  Deadline,
  Waits,
  /** The generation that the connection was accepted with, which tells it from others that have had its slot. */
  Birth,
  Words,
}

export const enum Waits {
  ForEver,
  ForNextRequest,
  ForFirstRequest,
}

/** What Node says to a client that connects and sends nothing. */
const REQUEST_TIMEOUT = Buffer.from('HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n\r\n');
/** Deadlines are 32-bit milliseconds, and wrap. */
const MAX_WAIT_MS = 2 ** 30;

function entryOf(handle: number): number {
  return Header.Words + (handle % MAX_SOCKETS) * Entry.Words;
}

/** An idle connection that its client has reset has simply ended. */
export function readIdle(socket: Socket): Buffer | null | undefined {
  try {
    return socket.tryRead();
  } catch {
    return null;
  }
}

/**
 * The connections that one server has left in the poller, and when each times out. It is shared, so that they are
 * closed whether the worker that left them is idle, busy or dead.
 *
 * An entry is never struck out when its request comes. The socket gets a new handle then, so closing the old one does
 * nothing.
 */
export class Ledger {
  readonly buffer: SharedArrayBuffer;
  private readonly words: Int32Array;

  /** Only the pages that get touched cost memory. */
  constructor(buffer = new SharedArrayBuffer((Header.Words + MAX_SOCKETS * Entry.Words) * 4)) {
    this.buffer = buffer;
    this.words = new Int32Array(buffer);
  }

  /** Call for each new connection. */
  noteBirth(handle: number): void {
    this.words[entryOf(handle) + Entry.Birth] = handle / MAX_SOCKETS;
  }

  birthOf(handle: number): number {
    return this.words[entryOf(handle) + Entry.Birth];
  }

  /** Returns false if the server is closing. Either this sees that, or `close` sees the entry. */
  enter(handle: number, waits: Waits, ms: number): boolean {
    const { words } = this;
    const slot = handle % MAX_SOCKETS;
    const entry = entryOf(slot);
    for (let extent = words[Header.Extent]; extent <= slot; extent = Atomics.load(words, Header.Extent)) {
      Atomics.compareExchange(words, Header.Extent, extent, slot + 1);
    }
    words[entry + Entry.Deadline] = timeWord() + Math.min(ms, MAX_WAIT_MS);
    words[entry + Entry.Waits] = ms === 0 ? Waits.ForEver : waits;
    Atomics.store(words, entry + Entry.Generation, (handle - slot) / MAX_SOCKETS);
    return Atomics.load(words, Header.IsClosing) === 0;
  }

  /** A request that came in time may still be waiting for a worker. Its connection goes to `reprieve` instead. */
  closeExpired(reprieve: (socket: Socket, unread: Buffer) => void): void {
    const now = timeWord();
    this.sweep((handle, entry) => {
      const waits = this.words[entry + Entry.Waits];
      if (waits === Waits.ForEver || ((now - this.words[entry + Entry.Deadline]) | 0) < 0) return false;
      // Taken first, or a request that came at this moment might be answered too.
      const taken = addon().adopt(handle);
      if (taken < 0) return true;
      const socket = new Socket(taken);
      const unread = readIdle(socket);
      if (unread) {
        reprieve(socket, unread);
      } else {
        if (waits === Waits.ForFirstRequest) addon().send(taken, REQUEST_TIMEOUT, 0);
        socket.close();
      }
      return true;
    });
  }

  close(): void {
    Atomics.store(this.words, Header.IsClosing, 1);
    this.sweep((handle) => {
      addon().close(handle);
      return true;
    });
  }

  /** `visit` returns whether it is done with the entry. */
  private sweep(visit: (handle: number, entry: number) => boolean): void {
    const { words } = this;
    for (let slot = Atomics.load(words, Header.Extent) - 1; slot >= 0; slot--) {
      const entry = entryOf(slot);
      const generation = Atomics.load(words, entry + Entry.Generation);
      if (generation !== 0 && visit((generation >>> 0) * MAX_SOCKETS + slot, entry)) {
        Atomics.compareExchange(words, entry + Entry.Generation, generation, 0);
      }
    }
  }
}
