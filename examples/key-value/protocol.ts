/** RESP, the protocol of Redis. Its strings are held as Latin-1, one character to a byte, so any bytes survive. */

import type { Socket } from 'pilfer/net';

const MAX_LINE_BYTES = 64 * 1024;
const MAX_WORDS = 1024;
const MAX_COMMAND_BYTES = 32 * 1024 * 1024;
const MAX_ERROR_LENGTH = 200;

export class ProtocolError extends Error {}

export const reply = {
  status: (text: string) => `+${text}\r\n`,
  bulk: (value: string | undefined) => (value === undefined ? '$-1\r\n' : `$${value.length}\r\n${value}\r\n`),
  /** The text may quote the client, and a line break in it would pass for another reply. */
  error: (text: string) => `-ERR ${text.slice(0, MAX_ERROR_LENGTH).replace(/[^ -~]/g, '?')}\r\n`,
};

export function writeReply(socket: Socket, text: string): Promise<void> {
  return socket.write(Buffer.from(text, 'latin1'));
}

/** The words of `*2\r\n$3\r\nGET\r\n$1\r\nk\r\n`, or of the inline form `GET k\r\n`. `null` at the end. */
export async function readCommand(socket: Socket): Promise<string[] | null> {
  const line = await readLine(socket);
  if (line === null) return null;
  if (!line.startsWith('*')) return line.match(/[^ \t]+/g) ?? [];

  const words: string[] = [];
  let room = MAX_COMMAND_BYTES;
  for (let left = lengthIn(line, '*', MAX_WORDS); left > 0; left--) {
    const length = lengthIn(await readLine(socket), '$', room);
    const word = (await socket.readExact(length + 2).catch(explain)).toString('latin1');
    if (!word.endsWith('\r\n')) throw new ProtocolError(`expected a line break after ${length} bytes`);
    words.push(word.slice(0, length));
    room -= length;
  }
  return words;
}

async function readLine(socket: Socket): Promise<string | null> {
  const line = await socket.readUntil('\n', { maxBytes: MAX_LINE_BYTES }).catch(explain);
  return line?.toString('latin1').replace(/\r?\n$/, '') ?? null;
}

function lengthIn(line: string | null, marker: string, limit: number): number {
  if (line === null) throw new ProtocolError('unexpected end of input');
  const digits = line.slice(1);
  if (line[0] !== marker || !/^\d+$/.test(digits)) {
    throw new ProtocolError(`expected '${marker}' and a length, got '${line}'`);
  }
  if (Number(digits) > limit) throw new ProtocolError(`length ${digits} is over the limit of ${limit}`);
  return Number(digits);
}

function explain(error: NodeJS.ErrnoException): never {
  if (error.code === 'ERR_UNEXPECTED_EOF') throw new ProtocolError('unexpected end of input');
  if (error.code === 'ERR_READ_LIMIT') throw new ProtocolError(`line is longer than ${MAX_LINE_BYTES} bytes`);
  throw error;
}
