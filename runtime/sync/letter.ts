/** Values on their way into a ring or the depot, and out again. */

import { isDeepStrictEqual, types } from 'node:util';
import type { Transferable } from 'node:worker_threads';
import { decodeValue } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { Block, copyBytes } from '../codec/format.js';
import { commit, type Described, describe, type Handle } from '../codec/handles.js';
import type { Message } from '../codec/message.js';
import { Refusal, unsendable } from '../codec/refusal.js';
import type { Parcel } from '../transport/protocol.js';

/** A parcel that holds the whole of a value. */
export interface Sealed extends Parcel {
  readonly body: ArrayBuffer;
  /** The descriptions of the handles that move with it, for whoever has to drop it unread. */
  readonly movers: readonly Described[];
}

/** A copy of a message that outlasts its encoder. Nothing in it has moved yet. */
export class Letter {
  readonly sealed: Sealed;
  readonly length: number;
  readonly needsDepot: boolean;
  private readonly movers: readonly Handle[];

  constructor(message: Message) {
    const { shared, attachments, transfers } = message;
    const body = message.toBuffer(0);
    const movers = message.movers.map((handle) => handle[describe]());
    // A message without cargo keeps its lists for the next value.
    this.sealed = message.hasCargo
      ? { body, movers, shared, attachments, transfers: transfers as Transferable[] }
      : { body, movers, shared: [], attachments: [], transfers: [] };
    this.length = message.length;
    this.movers = [...message.movers];
    this.needsDepot = needsDepot(message);
  }

  copyTo(target: Block, start: number): void {
    copyBytes(new Uint8Array(this.sealed.body), target.bytes, start * 4);
  }

  /** Throws a `Refusal` if what is to move has been closed, read from or sent elsewhere in the meantime. */
  checkMovers(): void {
    if (!this.movers.every((handle, index) => isDeepStrictEqual(handle[describe](), this.sealed.movers[index]))) {
      throw new Refusal('a handle in it was used while the send was waiting');
    }
    if (this.sealed.transfers.some(isDetached)) throw new Refusal('a buffer in it moved while the send was waiting');
  }

  commit(): void {
    for (const handle of this.movers) handle[commit]?.();
  }
}

/** A ring cannot hold cargo. It could hold a socket, but only the depot finds out that nobody will ever receive one. */
export function needsDepot(content: Message | Letter): boolean {
  return content instanceof Letter ? content.needsDepot : !content.isSelfContained;
}

function isDetached(item: object): boolean {
  return types.isArrayBuffer(item) && item.detached;
}

/** A small integer stands for itself. */
export type Content = number | Message | Letter;

/** Release the encoder when its message has been used. `name` is for errors, as in `Channel.send: value`. */
export function encode(value: unknown, name: string): Encoder {
  const encoder = Encoder.acquire();
  try {
    encoder.value(value);
    return encoder;
  } catch (error) {
    encoder.release();
    throw unsendable(error, name);
  }
}

/** For a value that several threads will read, and that therefore cannot move. */
export function encodeCopy(value: unknown, name: string): Encoder {
  return refuseMoves(encode(value, name), name);
}

/** Releases the encoder if it throws. */
export function refuseMoves(encoder: Encoder, name: string): Encoder {
  if (encoder.message.transfers.length + encoder.message.movers.length === 0) return encoder;
  encoder.release();
  throw unsendable(new Refusal('it has many receivers, so nothing in it can be moved'), name);
}

/** Releases the encoder. */
export function seal(encoder: Encoder): Letter {
  try {
    return new Letter(encoder.message);
  } finally {
    encoder.release();
  }
}

export function unseal(sealed: Sealed): unknown {
  return decodeValue(new Block(sealed.body), 0, sealed);
}
