import { Buffer } from 'node:buffer';

export interface Piece {
  readonly chunk: string | Buffer;
  readonly encoding: BufferEncoding;
}

const scratch = Buffer.allocUnsafeSlow(64 * 1024);
/** UTF-8 takes at most this many bytes for each UTF-16 code unit, and other encodings fewer. */
const MAX_BYTES_PER_UNIT = 3;

function toBuffer({ chunk, encoding }: Piece): Buffer {
  return typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk;
}

/** How many of the pieces to send together. A long one goes alone, since a system call is cheaper than copying it. */
export function runLength(pieces: readonly Piece[]): number {
  let count = 0;
  while (count < pieces.length && pieces[count].chunk.length <= scratch.length) count++;
  return Math.max(1, count);
}

/** Joins a response's pieces for one system call. Pass the result to `keep` before this is called again. */
export function gather(pieces: readonly Piece[]): Buffer {
  let length = 0;
  for (let index = 0; index < pieces.length; index++) {
    const { chunk, encoding } = pieces[index];
    const isText = typeof chunk === 'string';
    if (length + chunk.length * (isText ? MAX_BYTES_PER_UNIT : 1) > scratch.length) {
      return pieces.length === 1 ? toBuffer(pieces[0]) : Buffer.concat(pieces.map(toBuffer));
    }
    if (chunk.length > 0) length += isText ? scratch.write(chunk, length, encoding) : chunk.copy(scratch, length);
  }
  return scratch.subarray(0, length);
}

export function keep(bytes: Buffer): Buffer {
  return bytes.buffer === scratch.buffer ? Buffer.from(bytes) : bytes;
}
