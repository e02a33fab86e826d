// Every thread loads the runtime as it starts, and Node takes several times longer over a hundred small modules than
// over one. One file also means that a socket can arrive on a thread that never imported `pilfer/net`.
import { createHash } from 'node:crypto';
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

/** Importing one of Node's modules takes a job of the loader's, and runs the getters that load its seldom-used parts. */
function asBuiltIns(imports) {
  return imports.replaceAll(/^import (?:([\w$]+), )?(\{.*\}) from ('node:.*');$/gm, (_, whole, names, id) => {
    const pattern = names.replaceAll(' as ', ': ');
    return whole ? `const ${whole} = builtIn(${id}), ${pattern} = ${whole};` : `const ${pattern} = builtIn(${id});`;
  });
}

/**
 * Makes the core run once on a thread, however often it is loaded: tsx loads it for `import` and again for `require`,
 * and a bundle holds a copy beside the installed one. Each of them exports what the first made.
 */
function evaluateOnce(code) {
  const [, imports, body, exports] = /^((?:import [^\n]*\n)+)(.*)^export \{(.*)\};\n$/ms.exec(code);
  const digest = createHash('sha256').update(code).digest('hex').slice(0, 16);
  const names = exports.replaceAll(/ as [\w$]+/g, '');
  const variable = body.match(/(?<=^let )[\w$]+/gm).find((name) => names.split(/[, ]/).includes(name));
  if (variable) throw new Error(`The core cannot export the variable ${variable}: importers would not see it change`);
  return `const {${names}} = globalThis[Symbol.for('pilfer:${digest}')] ??= (function () {
const builtIn = process.getBuiltinModule;
${asBuiltIns(imports)}${body.replace('%DIGEST%', digest)}return {${names}};
})();
export {${exports}};
`;
}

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
  plugins: [
    { name: 'strip-comments', renderChunk: (code) => ts.transpile(code, compilerOptions, 'chunk.js') },
    { name: 'evaluate-once', renderChunk: (code, { name }) => (name === 'pilfer' ? evaluateOnce(code) : null) },
  ],
};
