/** Values as they are stored in a queue: the codec's words, in JSON that says which version of them it holds. */

import { decodeValue } from '../codec/decoder.js';
import { Encoder } from '../codec/encoder.js';
import { Block, FORMAT_VERSION, FROM_ELSEWHERE } from '../codec/format.js';
import { cloneError, Refusal } from '../codec/refusal.js';
import { coded } from '../errors.js';
import { hash } from '../hash.js';

export interface Payload {
  readonly version: number;
  /** Of `words`, because the decoder trusts what it reads. */
  readonly checksum: number;
  /** In base64. */
  readonly words: string;
}

/** Redis serves nobody else while it copies a value. */
const MAX_MEBIBYTES = 64;

function write(encode: (encoder: Encoder) => void): Payload {
  const encoder = Encoder.acquire();
  try {
    const { message } = encoder;
    message.leavesProcess = true;
    encode(encoder);
    if (message.length * 4 > MAX_MEBIBYTES * 2 ** 20) throw new Refusal(`a job may hold ${MAX_MEBIBYTES} MiB at most`);
    const words = Buffer.from(message.toBuffer(0)).toString('base64');
    return { version: FORMAT_VERSION, checksum: hash(words), words };
  } finally {
    encoder.release();
  }
}

/** `root` and `task` are for the error, if it cannot be sent. */
export function pack(value: unknown, root: string, task: string): Payload {
  try {
    return write((encoder) => encoder.value(value));
  } catch (error) {
    throw cloneError(error, root, task, 'another process');
  }
}

export function packThrown(thrown: unknown, task: string): Payload {
  try {
    return write((encoder) => encoder.thrown(thrown));
  } catch (error) {
    return packThrown(cloneError(error, 'its error', task, 'another process'), task);
  }
}

export function unpack(stored: unknown): unknown {
  const { version, checksum, words } = Object(stored) as Record<keyof Payload, unknown>;
  if (typeof version !== 'number' || typeof words !== 'string') throw badPayload('was not written by pilfer/bullmq');
  if (version !== FORMAT_VERSION) throw badPayload(`is of version ${version}, and this Pilfer reads ${FORMAT_VERSION}`);
  if (checksum !== hash(words)) throw badPayload('is damaged');
  try {
    return decodeValue(new Block(new Uint8Array(Buffer.from(words, 'base64')).buffer), 0, FROM_ELSEWHERE);
  } catch (cause) {
    throw Object.assign(badPayload('cannot be decoded'), { cause });
  }
}

function badPayload(problem: string): Error {
  return coded(Error, 'ERR_JOB_PAYLOAD', `The job's payload ${problem}`);
}
