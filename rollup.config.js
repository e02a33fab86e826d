// Every thread loads the runtime as it starts, and Node takes several times longer over a hundred small modules than
// over one. One file also means that a socket can arrive on a thread that never imported `pilfer/net`.
import ts from 'typescript';

const compilerOptions = { removeComments: true, target: 'esnext', module: 'esnext' };

export default {
  input: {
    index: 'dist/runtime/index.js',
    net: 'dist/runtime/net/index.js',
    poller: 'dist/runtime/poller/index.js',
    blocking: 'dist/runtime/blocking/entry.js',
  },
  external: /^(node:|[\w-]+$)/,
  output: {
    dir: 'dist/package',
    manualChunks: (id, { getModuleInfo }) => (getModuleInfo(id).isEntry ? undefined : 'pilfer'),
    chunkFileNames: '[name].js',
    hoistTransitiveImports: false,
    minifyInternalExports: false,
  },
  plugins: [{ name: 'strip-comments', renderChunk: (code) => ts.transpile(code, compilerOptions, 'chunk.js') }],
};
