import type { Runtime } from 'pilfer';
import { pilferServer } from '../net/servers.js';
import { JOBS_URL, type Jobs } from '../pools/pool.js';
import { RUNTIME } from '../settings.js';
import type { Figure, Workload } from '../workload.js';
import { noopRate } from './cancellable.js';
import { measureProgram } from './fork-join.js';
import { FIB } from './trees.js';

const MOST_LOST = 0.05;

function besideListener(
  what: string,
  name: string,
  figure: Figure,
  measure: (runtime: Runtime) => Promise<number>,
): Workload {
  const takeSample = async (runtime: Runtime) => {
    const sample = { [name]: await measure(runtime) };
    await runtime.close();
    return { sample };
  };
  return {
    description: `${what}, while the runtime serves a listener that nobody connects to`,
    figures: { [name]: { ...figure, targets: [{ versus: ['pilfer-plain'], atLeast: 1 - MOST_LOST }] } },
    contenders: {
      async pilfer() {
        const server = await pilferServer('served')();
        return typeof server === 'string' ? { skipped: server } : takeSample((await import('pilfer')).defaultRuntime());
      },
      async 'pilfer-plain'() {
        const { configure, defaultRuntime } = await import('pilfer');
        configure(RUNTIME);
        await defaultRuntime().ready();
        return takeSample(defaultRuntime());
      },
    },
  };
}

export const noopListening = besideListener('noop', 'rate', { unit: 'tasks/s', better: 'higher' }, async (runtime) => {
  const { noop } = (await import('pilfer')).tasksFrom<Jobs>(JOBS_URL);
  return noopRate((x) => runtime.spawn(noop, x));
});

export const fibListening = besideListener(
  'fib',
  'time',
  { unit: 'ms', better: 'lower' },
  async (runtime) => (await measureProgram(runtime, FIB)).time,
);
