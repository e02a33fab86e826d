import { getSystemErrorMap } from 'node:util';
import { coded } from '../errors.js';
import { Result } from './addon.js';

let descriptions: Map<number, [code: string, description: string]> | undefined;

export function closedError(): Error {
  return coded(Error, 'ERR_SOCKET_CLOSED', 'The socket is closed');
}

/** The error for a negative result of the addon, in the shape of Node's own. */
export function systemError(errno: number, syscall: string, subject = ''): Error {
  if (errno === Result.Stale) return closedError();
  if (errno === Result.PastLimit) {
    const message = 'The select back end cannot watch a descriptor of 1024 (FD_SETSIZE) or more; choose another';
    return Object.assign(coded(RangeError, 'ERR_DESCRIPTOR_LIMIT', message), { syscall });
  }
  descriptions ??= getSystemErrorMap();
  const [code, description] = descriptions.get(errno) ?? ['UNKNOWN', 'unknown error'];
  return Object.assign(new Error(`${syscall} ${code}: ${description} ${subject}`.trimEnd()), { errno, code, syscall });
}

export function check(result: number, syscall: string): number {
  if (result < 0) throw systemError(result, syscall);
  return result;
}
