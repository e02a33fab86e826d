import type { Task } from 'pilfer';
import { throughput } from '../load.js';
import { JOBS_URL, type Jobs } from '../pools/pool.js';
import { RUNTIME } from '../settings.js';
import type { Outcome, Workload } from '../workload.js';

type Pilfer = typeof import('pilfer');
type Noop = Task<[number], number>;
type Measure = (send: (x: number) => Promise<number>) => Promise<number>;

const MOST_TIMES_SLOWER = 2;

export const noopRate: Measure = (send) =>
  throughput({ send, isCorrect: (result, index) => result === index + 1 }, 1000);

function contender(run: (pilfer: Pilfer, noop: Noop) => Promise<number>): () => Promise<Outcome> {
  return async () => {
    const pilfer = await import('pilfer');
    pilfer.configure(RUNTIME);
    return { sample: { rate: await run(pilfer, pilfer.tasksFrom<Jobs>(JOBS_URL).noop) } };
  };
}

function comparedWithPlain(description: string, run: (pilfer: Pilfer, noop: Noop) => Promise<number>): Workload {
  const targets = [{ versus: ['pilfer-plain'], atLeast: 1 / MOST_TIMES_SLOWER }];
  return {
    description,
    figures: { rate: { unit: 'tasks/s', better: 'higher', targets } },
    contenders: {
      pilfer: contender(run),
      'pilfer-plain': contender(({ spawn }, noop) => noopRate((x) => spawn(noop, x))),
    },
  };
}

export const withSignal = comparedWithPlain('noop with a shared signal', ({ spawn }, noop) => {
  const cancellable = noop.with({ signal: new AbortController().signal });
  return noopRate((x) => spawn(cancellable, x));
});

export const inScope = comparedWithPlain('noop in a scope', ({ scope }, noop) =>
  scope((s) => noopRate((x) => s.spawn(noop, x))),
);
