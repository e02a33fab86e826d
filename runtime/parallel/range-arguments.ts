import { types } from 'node:util';
import { cloneError, Refusal, under } from '../codec/refusal.js';
import { coded } from '../errors.js';
import type { TaskHandle } from '../tasks/task-handle.js';
import { Pack } from './pack.js';
import { Piece } from './piece.js';

/** Binding has a fixed cost, about that of copying this much for every piece. A guess. */
const BIND_BYTES = 4096;

/** Throws a `Refusal` at the first typed array in `value` that is not shared. */
function findUnshared(value: unknown, seen: Set<object>): void {
  if (typeof value !== 'object' || value === null || seen.has(value)) return;
  seen.add(value);
  if (ArrayBuffer.isView(value)) {
    if (types.isSharedArrayBuffer(value.buffer)) return;
    throw new Refusal('is not shared, so writes to it would be lost. Use sharedArray, or bind it if it is only read');
  }
  const isCollection = Array.isArray(value) || value instanceof Set || value instanceof Map;
  let index = 0;
  for (const member of isCollection ? value.values() : Object.values(value)) {
    try {
      findUnshared(member, seen);
    } catch (error) {
      throw under(isCollection ? index : Object.keys(value)[index], error);
    }
    index++;
  }
}

function refuseUnshared(args: unknown[], label: string): void {
  try {
    findUnshared(args, new Set());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw coded(TypeError, 'ERR_NOT_SHARED', `Task ${label}: args${error.path} ${error.reason}`);
  }
}

/** Snapshots a range's arguments. Returns the task for a piece, and what to pass it besides its bounds. */
export function prepareArguments(task: TaskHandle, args: unknown[]): [TaskHandle, Pack] {
  const { label } = task.definition;
  refuseUnshared(args, label);
  const packed = new Pack();
  for (const arg of args) {
    try {
      packed.add(arg);
    } catch (error) {
      throw cloneError(error, `args[${packed.length}]`, label);
    }
  }
  const piece = task.wrappedIn(new Piece(args.length));
  return packed.bytes < BIND_BYTES ? [piece, packed] : [piece.bind(...args), new Pack()];
}
