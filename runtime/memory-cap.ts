import type { ResourceLimits } from 'node:worker_threads';
import { type Read, readIfPresent } from './cpus.js';
import { coded } from './errors.js';

/** A limit on the process's memory, in bytes. */
export interface Cap {
  readonly limit: number;
  used(): number;
}

/** One that `ulimit` sets. Untouched pages count against it too. */
interface ResourceCap extends Cap {
  /** What a new thread takes of it, besides its code range. */
  readonly threadMiB: number;
}

/** What `ulimit -d` and `ulimit -v` set, and what Linux counts against each. Threads were seen to take 10 and 330 MiB. */
const RESOURCE_LIMITS = [
  { limit: /^Max data size\s+(\d+)/m, usage: /^VmData:\s+(\d+) kB/m, threadMiB: 32 },
  { limit: /^Max address space\s+(\d+)/m, usage: /^VmSize:\s+(\d+) kB/m, threadMiB: 352 },
];
/** V8's own is 512 MiB for each thread. */
const CAPPED_CODE_RANGE_MIB = 128;

function resourceCaps(read: Read = readIfPresent): ResourceCap[] {
  const limits = read('/proc/self/limits') ?? '';
  return RESOURCE_LIMITS.map(({ limit, usage, threadMiB }) => ({
    limit: Number(limit.exec(limits)?.[1]),
    used: () => Number(usage.exec(read('/proc/self/status') ?? '')?.[1]) * 1024,
    threadMiB,
  })).filter(isSet);
}

/** A container's limit and the resource limits, such as are set. */
export function memoryCaps(read: Read = readIfPresent, container = process.constrainedMemory()): Cap[] {
  return [...resourceCaps(read), { limit: container, used: resident }].filter(isSet);
}

/** A new thread's limits, with a smaller code range if that counts against the process. */
export function fitted(limits: ResourceLimits | undefined): ResourceLimits | undefined {
  return resourceCaps().length === 0 ? limits : { ...limits, codeRangeSizeMb: codeRangeMiB(limits) };
}

/** V8 aborts the process if it cannot reserve a new thread's memory. */
export function checkRoomForThreads(count: number, limits: ResourceLimits | undefined): void {
  for (const { limit, used, threadMiB } of resourceCaps()) {
    const needed = count * (threadMiB + codeRangeMiB(limits));
    const left = Math.floor((limit - used()) / 2 ** 20);
    if (needed > left) {
      throw coded(
        RangeError,
        'ERR_MEMORY_ALLOCATION_FAILED',
        `A runtime's ${count} threads reserve ${needed} MiB of address space, and ${left} MiB is left. ` +
          'Raise the limit set with ulimit -d or ulimit -v, or use fewer workers.',
      );
    }
  }
}

function codeRangeMiB(limits: ResourceLimits | undefined): number {
  return limits?.codeRangeSizeMb ?? CAPPED_CODE_RANGE_MIB;
}

/** Node gives no limit as zero or as a huge number. */
function isSet({ limit }: Cap): boolean {
  return limit > 0 && limit < Number.MAX_SAFE_INTEGER;
}

/** Node opens a file for it, which fails when no descriptor is free. */
function resident(): number {
  try {
    return process.memoryUsage.rss();
  } catch {
    return Number.NaN;
  }
}
