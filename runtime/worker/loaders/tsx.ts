import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import workerThreads from 'node:worker_threads';

/** `--import tsx`, or the URL that tsx's own command passes in its place. */
const TSX_FLAG = /--import[= ]"?(?:tsx(?:\/esm)?|(file:\S*\/tsx\/dist\/loader\.mjs))"?(?: |$)/;

/** Without `isInternalThread`, tsx cannot tell a worker from Node's thread for hooks, and so does nothing on either. */
export async function registerTsx(): Promise<void> {
  if ('isInternalThread' in workerThreads) return;
  const flag = TSX_FLAG.exec([...process.execArgv, process.env.NODE_OPTIONS].join(' '));
  if (flag === null) return;
  const loader = flag[1] ?? pathToFileURL(createRequire(join(process.cwd(), 'index.js')).resolve('tsx'));
  // This is `tsx/esm/api`, whose form for `require` looks for its hooks in the wrong folder.
  const tsx: { register(): unknown } = await import(new URL('esm/api/index.mjs', loader).href);
  tsx.register();
}
