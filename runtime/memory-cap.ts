import { type Read, readIfPresent } from './cpus.js';

/** A limit on the process's memory, in bytes. */
export interface Cap {
  readonly limit: number;
  used(): number;
}

/** What `ulimit -d` and `ulimit -v` set, and what Linux counts against each. Untouched pages count too. */
const RESOURCE_LIMITS = [
  [/^Max data size\s+(\d+)/m, /^VmData:\s+(\d+) kB/m],
  [/^Max address space\s+(\d+)/m, /^VmSize:\s+(\d+) kB/m],
];

/** A container's limit and the resource limits, such as are set. */
export function memoryCaps(read: Read = readIfPresent, container = process.constrainedMemory()): Cap[] {
  const limits = read('/proc/self/limits') ?? '';
  const caps = RESOURCE_LIMITS.map(([limit, usage]) => ({
    limit: Number(limit.exec(limits)?.[1]),
    used: () => Number(usage.exec(read('/proc/self/status') ?? '')?.[1]) * 1024,
  }));
  caps.push({ limit: Number(container), used: resident });
  // Node gives no limit as zero, as nothing, or as a huge number.
  return caps.filter(({ limit }) => limit > 0 && limit < Number.MAX_SAFE_INTEGER);
}

/** Node opens a file for it, which fails when no descriptor is free. */
function resident(): number {
  try {
    return process.memoryUsage.rss();
  } catch {
    return Number.NaN;
  }
}
