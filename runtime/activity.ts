/**
 * Tells the host when no task is left anywhere, including nested ones that their parents did not wait for. Until then
 * the process must not exit, nor `close` finish.
 */

import { ThreadBlock } from '../scheduler/layout.js';
import type { Member } from '../scheduler/member.js';
import { type Arena, Global, PerThread } from './arena.js';

/** A worker's statement that it has unsettled spawns. */
export class ActivityFlag {
  raised: boolean;
  private readonly arena: Arena;
  private readonly member: Member;

  constructor(arena: Arena, member: Member) {
    this.arena = arena;
    this.member = member;
    this.raised = (arena.memory.load(arena.of(member.thread, PerThread.Activity)) & 1) === 1;
  }

  toggle(): void {
    const { arena, member } = this;
    this.raised = !this.raised;
    arena.memory.add(arena.of(member.thread, PerThread.Activity), 1);
    if (arena.memory.load(arena.global(Global.HostWatching)) !== 0) {
      member.ring(arena.layout.host, ThreadBlock.ResultsBell);
    }
  }
}

/** Whether no task is left. If the host has none of its own, it will be told of any change. */
export function watchForQuiet(arena: Arena, isHostIdle: boolean): boolean {
  arena.memory.store(arena.global(Global.HostWatching), isHostIdle ? 1 : 0);
  return isHostIdle && areWorkersQuiet(arena);
}

export function areWorkersQuiet(arena: Arena): boolean {
  return readWhileQuiet(arena, () => true) ?? false;
}

/** Gives nothing unless the workers had no tasks from before `read` until after it. */
export function readWhileQuiet<T>(arena: Arena, read: () => T): T | undefined {
  // Work can hop from a worker not yet read to one already read; two equal readings show that it did not.
  const first = sumIfLowered(arena);
  if (first === undefined) return undefined;
  const value = read();
  return first === sumIfLowered(arena) ? value : undefined;
}

function sumIfLowered(arena: Arena): number | undefined {
  let sum = 0;
  for (let worker = 0; worker < arena.layout.workers; worker++) {
    const activity = arena.memory.load(arena.of(worker, PerThread.Activity));
    if (activity & 1) return undefined;
    sum += activity;
  }
  return sum;
}
