import { availableParallelism } from 'node:os';
import { posix } from 'node:path';
import test from 'ava';
import { Runtime } from 'pilfer';
import { usableCpus } from '../../dist/runtime/cpus.js';

test('a bad option gets a TypeError or RangeError that names it', (t) => {
  for (const [options, instanceOf, name] of [
    ...[2.5, 0, -1, NaN, Infinity].map((workers) => [{ workers }, RangeError, 'workers']),
    ...['4', null, 4n].map((workers) => [{ workers }, TypeError, 'workers']),
    [{ wrokers: 2 }, TypeError, 'wrokers'],
    [{ execArgv: '--flag' }, TypeError, 'execArgv'],
    [{ env: 'A=1' }, TypeError, 'env'],
    [{ resourceLimits: { maxHeap: 1 } }, TypeError, 'maxHeap'],
    [{ resourceLimits: { stackSizeMb: -1 } }, RangeError, 'stackSizeMb'],
    [4, TypeError, 'options'],
  ]) {
    t.regex(t.throws(() => new Runtime(options), { instanceOf, message: new RegExp(name) }).code, /^ERR_/);
  }
});

test('by default there is a worker for each usable CPU', (t) => {
  for (const options of [undefined, { workers: undefined }]) {
    t.is(new Runtime(options).metrics().workers.length, usableCpus());
  }
});

/** The count on a host with 64 CPUs, for a process in `group`, given the files under /sys/fs/cgroup. */
function cpusIn(group, limits, mask = 'ffffffff,ffffffff') {
  const files = { '/proc/self/cgroup': `${group}\n`, '/proc/self/status': `Cpus_allowed:\t${mask}\n` };
  return usableCpus((path) => files[path] ?? limits[posix.relative('/sys/fs/cgroup', path)]);
}

for (const [cpus, workers] of [
  [0.25, 1],
  [1.25, 2],
  [8, 8],
]) {
  test(`a quota of ${cpus} CPUs on a large host rounds up to ${workers}, in either version of cgroups`, (t) => {
    const quota = cpus * 100_000;
    t.is(cpusIn('0::/', { 'cpu.max': `${quota} 100000\n` }), workers);
    const version1 = { 'cpu/cpu.cfs_quota_us': `${quota}\n`, 'cpu/cpu.cfs_period_us': '100000\n' };
    t.is(cpusIn('5:memory:/docker/a\n4:cpu,cpuacct:/docker/a', version1), workers);
  });
}

test('the tightest quota among the enclosing groups applies', (t) => {
  const limits = { 'pod/app/cpu.max': 'max 100000', 'pod/cpu.max': '300000 100000', 'cpu.max': '900000 100000' };
  t.is(cpusIn('0::/pod/app', limits), 3);
});

test('a quota gives no more workers than the CPUs that the process may run on', (t) => {
  t.is(cpusIn('0::/', { 'cpu.max': '800000 100000' }, '00000000,00000015'), 3);
});

test("without a quota the count is Node's", (t) => {
  t.is(cpusIn('0::/', { 'cpu.max': 'max 100000' }), availableParallelism());
  t.is(cpusIn('4:cpu:/', { 'cpu/cpu.cfs_quota_us': '-1', 'cpu/cpu.cfs_period_us': '100000' }), availableParallelism());
  t.is(
    usableCpus(() => undefined),
    availableParallelism(),
  );
});
