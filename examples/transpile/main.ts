/**
 * Transpiles source files from node_modules with one worker file, under Piscina and then under Pilfer.
 *
 *     node dist/examples/transpile/main.js [files]
 */

import { availableParallelism } from 'node:os';
import { main } from 'pilfer';
import { withPilfer, withPiscina } from './pools.js';
import { sources } from './sources.js';

async function timed(name: string, run: () => Promise<string[]>): Promise<string[]> {
  const start = performance.now();
  const outputs = await run();
  console.log(`${name}: ${outputs.length} files in ${Math.round(performance.now() - start)} ms`);
  return outputs;
}

main(async () => {
  const count = Number(process.argv[2] ?? 3000);
  if (!Number.isSafeInteger(count) || count < 1) throw 'Usage: transpile [files], a whole number of at least 1';

  const files = sources(count);
  const threads = availableParallelism();
  const before = await timed('Piscina', () => withPiscina(files, { minThreads: threads, maxThreads: threads }));
  const after = await timed('Pilfer', () => withPilfer(files, { workers: threads }));

  const different = files.filter((_, index) => before[index] !== after[index]);
  if (different.length > 0) throw `The outputs differ for:\n${different.join('\n')}`;
  console.log(`The outputs are identical: ${after.reduce((sum, output) => sum + output.length, 0)} characters`);
});
