/** Encodes the objects whose content is bytes: copied, moved or shared. */

import { types } from 'node:util';
import { v8 } from '../copy.js';
import { allocateBytes, LARGE_BYTES, Tag } from './format.js';
import { className, VIEW_CLASSES } from './kinds.js';
import type { Message } from './message.js';
import { Refusal } from './refusal.js';
import type { Seen } from './seen.js';
import { type Moves, movesBuffer, takeMark } from './transfer.js';

/** Counts are 32-bit. */
const MAX_COPIED_BYTES = 2 ** 31 - 1;

export function encodeView(message: Message, view: ArrayBufferView, moves: Moves | undefined, seen: Seen): void {
  let { buffer, byteOffset } = view;
  const { byteLength } = view;
  const viewClass = VIEW_CLASSES.indexOf(className(view));
  const isShared = types.isSharedArrayBuffer(buffer);
  const isMoved = !isShared && movesBuffer(takeMark(buffer) ?? moves, buffer as ArrayBuffer, byteLength);
  if (message.leavesProcess || !(isShared || isMoved)) {
    const bytes = bytesOf(buffer, byteOffset, byteLength);
    if (!goesApart(message, byteLength)) {
      message.head(Tag.ViewOfCopy, viewClass);
      message.number(byteLength);
      message.bytes(bytes);
      return;
    }
    buffer = copyOf(bytes);
    byteOffset = 0;
  }
  message.head(Tag.View, viewClass);
  message.number(byteOffset);
  message.number(byteLength);
  const number = seen.visit(buffer);
  if (number >= 0) message.head(Tag.Seen, number);
  else if (isShared) message.share(buffer as SharedArrayBuffer);
  else move(message, buffer as ArrayBuffer);
}

export function encodeBuffer(message: Message, buffer: ArrayBuffer, moves: Moves | undefined): void {
  if (!message.leavesProcess && movesBuffer(moves, buffer, buffer.byteLength)) {
    move(message, buffer);
  } else if (buffer.resizable) {
    encodeLeaf(message, buffer);
  } else if (goesApart(message, buffer.byteLength)) {
    move(message, copyOf(bytesOf(buffer, 0, buffer.byteLength)));
  } else {
    message.head(Tag.ArrayBuffer, buffer.byteLength);
    message.bytes(bytesOf(buffer, 0, buffer.byteLength));
  }
}

export function encodeLeaf(message: Message, leaf: object): void {
  const bytes = v8().serialize(leaf);
  message.head(Tag.Serialized, bytes.length);
  message.bytes(bytes);
}

function goesApart(message: Message, byteLength: number): boolean {
  return message.mayAttachBytes && byteLength > LARGE_BYTES;
}

function copyOf(bytes: Uint8Array): ArrayBuffer {
  const copy = allocateBytes(bytes.length);
  copy.set(bytes);
  return copy.buffer;
}

function move(message: Message, buffer: ArrayBuffer): void {
  bytesOf(buffer, 0, 0);
  message.attach(buffer, true);
}

/** Refuses a buffer that is detached, or too large to copy. */
function bytesOf(buffer: ArrayBufferLike, offset: number, length: number): Uint8Array {
  if (length > MAX_COPIED_BYTES) throw new Refusal('2 GiB or more can be moved or shared, but not copied');
  try {
    return new Uint8Array(buffer, offset, length);
  } catch {
    throw new Refusal('its buffer has already been transferred');
  }
}
