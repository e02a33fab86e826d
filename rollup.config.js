// Every thread loads the runtime as it starts, and Node takes several times longer over a hundred small modules than
// over one. One file also means that a socket can arrive on a thread that never imported `pilfer/net`.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import ts from 'typescript';

const compilerOptions = { removeComments: true, target: 'esnext', module: 'esnext' };

/** Loaded only by those who import them. Their tasks are declared with `task`, since not every thread has them. */
const OUTSIDE_CORE = /[\\/]dist[\\/]runtime[\\/](http|lab|bullmq)[\\/]/;

/** Each export is built from the module that its `types` describe. */
const exported = Object.values(JSON.parse(readFileSync('package.json', 'utf8')).exports)
  .filter((target) => target.types !== undefined)
  .map((target) => [basename(target.default, '.js'), target.types.replace(/\.d\.ts$/, '.js')]);

export default {
  input: { ...Object.fromEntries(exported), blocking: './dist/runtime/blocking/entry.js' },
  external: (id, _importer, isResolved) => !isResolved && !id.startsWith('.'),
  output: {
    dir: 'dist/package',
    manualChunks: (id, { getModuleInfo }) =>
      getModuleInfo(id).isEntry || OUTSIDE_CORE.test(id) ? undefined : 'pilfer',
    chunkFileNames: '[name].js',
    hoistTransitiveImports: false,
    minifyInternalExports: false,
  },
  plugins: [{ name: 'strip-comments', renderChunk: (code) => ts.transpile(code, compilerOptions, 'chunk.js') }],
};
