// Every thread loads the runtime as it starts, and Node takes several times longer over sixty small modules than over
// one. Rollup leaves `const` and `class` as they are, which V8's optimiser relies on.
export default {
  input: 'dist/runtime/index.js',
  external: /^node:/,
  output: { file: 'dist/pilfer.js' },
};
