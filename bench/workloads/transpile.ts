import { readFileSync } from 'node:fs';
import { sources } from '../../examples/transpile/sources.js';
import { RUNTIME, WORKERS } from '../settings.js';
import { type Outcome, verify, type Workload } from '../workload.js';

const FILES = 3000;
/** Checking them all on one thread would take longer than the sample. The example compares every one. */
const CHECK_EVERY = 30;

const THREADS = { minThreads: WORKERS, maxThreads: WORKERS };

function contender(pool: 'withPilfer' | 'withPiscina', options: object): () => Promise<Outcome> {
  return async () => {
    const pools = await import('../../examples/transpile/pools.js');
    const files = sources(FILES);
    const start = performance.now();
    const outputs = await pools[pool](files, options);
    const time = performance.now() - start;

    const { default: ts } = await import('typescript');
    const compilerOptions = ts.convertCompilerOptionsFromJson(pools.workerData.compilerOptions, '.').options;
    for (let index = 0; index < FILES; index += CHECK_EVERY) {
      const fileName = files[index];
      const { outputText } = ts.transpileModule(readFileSync(fileName, 'utf8'), { fileName, compilerOptions });
      verify(outputs[index] === outputText);
    }
    return { sample: { time } };
  };
}

export const transpile: Workload = {
  description: `One Piscina worker file transpiles ${FILES} files from node_modules, from a cold start to closing`,
  figures: { time: { unit: 'ms', better: 'lower', targets: [{ versus: ['piscina', 'piscina-tuned'], atLeast: 1 }] } },
  contenders: {
    pilfer: contender('withPilfer', RUNTIME),
    piscina: contender('withPiscina', THREADS),
    'piscina-tuned': contender('withPiscina', { ...THREADS, recordTiming: false, concurrentTasksPerWorker: 4 }),
  },
};
