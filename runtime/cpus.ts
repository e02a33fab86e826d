import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { posix } from 'node:path';

export type Read = (path: string) => string | undefined;

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/**
 * The CPUs that this process may use, with a container's quota rounded up. Node rounds it down, so where there
 * is one the affinity mask is counted here too.
 */
export function usableCpus(read: Read = readIfPresent): number {
  const quota = Math.min(...quotas(read));
  if (quota === Infinity) return availableParallelism();
  const mask = /^Cpus_allowed:\s*(\S+)/m.exec(read('/proc/self/status') ?? '')?.[1];
  const allowed =
    mask &&
    BigInt(`0x${mask.replaceAll(',', '')}`)
      .toString(2)
      .replaceAll('0', '').length;
  return Math.min(Math.ceil(quota), allowed || availableParallelism());
}

/** Each control group from this process's up to the root may set one. A container often sees only the root. */
function* quotas(read: Read): Generator<number> {
  for (const line of read('/proc/self/cgroup')?.split('\n') ?? []) {
    const [, controllers, group] = /^\d+:([^:]*):(\/.*)/.exec(line) ?? [];
    const isVersion2 = controllers === '';
    if (!isVersion2 && !controllers?.split(',').includes('cpu')) continue;
    for (let path = group; ; path = posix.dirname(path)) {
      const directory = posix.join('/sys/fs/cgroup', isVersion2 ? '' : 'cpu', path);
      const [quota, period] = isVersion2
        ? (read(`${directory}/cpu.max`)?.split(' ') ?? [])
        : [read(`${directory}/cpu.cfs_quota_us`), read(`${directory}/cpu.cfs_period_us`)];
      // No quota is spelt "max" or -1.
      const cpus = Number(quota) / Number(period);
      if (cpus > 0) yield cpus;
      if (path === '/') break;
    }
  }
}
