import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import test from 'ava';
import ts from 'typescript';
import { inCheckout } from './adoption/helpers.js';

/** Every import under `folder`, those of types included, as paths from the root or as the names of packages. */
function importsIn(folder) {
  return readdirSync(inCheckout(folder), { recursive: true })
    .filter((path) => path.endsWith('.ts'))
    .flatMap((path) => {
      const from = posix.join(folder, path.replaceAll('\\', '/'));
      const { importedFiles } = ts.preProcessFile(readFileSync(inCheckout(from), 'utf8'));
      return importedFiles.map(({ fileName: name }) => ({
        from,
        to: name.startsWith('.') ? posix.join(from, '..', name) : name,
      }));
    });
}

function assertImports(t, folder, isAllowed) {
  const imports = importsIn(folder);
  t.true(imports.length > 0);
  t.deepEqual(
    imports.filter((edge) => !isAllowed(edge)),
    [],
  );
}

/** The entry point that a file belongs to, if it is one that the build keeps out of the core. */
const addOnOf = (path) => /^runtime\/(http|lab|bullmq)\//.exec(path)?.[1];

test('the scheduler imports only itself', assertImports, 'scheduler', ({ to }) => to.startsWith('scheduler/'));

test('the runtime imports only itself, the scheduler, Node and what it adapts', assertImports, 'runtime', ({ to }) =>
  /^(runtime\/|scheduler\/|node:|(piscina|bullmq|vite)$)/.test(to),
);

test('nothing else in the runtime imports http, lab or bullmq', assertImports, 'runtime', ({ from, to }) =>
  [undefined, addOnOf(from)].includes(to === 'bullmq' ? to : addOnOf(to)),
);
