// Builds the addon without node-gyp, which can only build for the machine that it is on.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
export const NATIVE = fileURLToPath(new URL('../poller-native', import.meta.url));
const { variables } = JSON.parse(readFileSync(join(NATIVE, 'sources.gypi'), 'utf8'));

/** Node-API and libuv keep their binary interfaces, so the headers of any Node serve every other. */
const INCLUDES = [join(process.execPath, '../../include/node'), dirname(require.resolve('node-addon-api'))];
const FLAGS = '-std=c++17 -O2 -s -shared -fPIC -fvisibility=hidden -fno-exceptions -Wall -Wextra -Werror'.split(' ');

const run = (program, args) => execFileSync(program, args, { stdio: 'inherit' });

/** `parts` name the lists in sources.gypi that are wanted beside the common ones. */
export function compile([compiler, ...options], parts, output, flags = []) {
  const listed = (kind) => ['common', ...parts].flatMap((part) => variables[`${part}_${kind}`] ?? []);
  mkdirSync(dirname(output), { recursive: true });
  run(compiler, [
    ...options,
    ...FLAGS,
    ...INCLUDES.flatMap((directory) => ['-isystem', directory]),
    ...listed('defines').map((define) => `-D${define}`),
    ...listed('sources').map((source) => join(NATIVE, source)),
    ...flags,
    ...['-o', output],
  ]);
}

/** A Windows library must say where each import comes from, and these all come from node.exe. */
export function compileForWindows(output) {
  const libuv = readFileSync(join(INCLUDES[0], 'uv.h'), 'utf8').match(/\buv_\w+(?=\()/g);
  const nodeApi = readFileSync(require('node-api-headers').def_paths.node_api_def, 'utf8');
  const directory = mkdtempSync(join(tmpdir(), 'pilfer-'));
  const [definitions, imports] = ['node.def', 'node.a'].map((name) => join(directory, name));
  try {
    writeFileSync(definitions, [nodeApi, ...new Set(libuv), ''].join('\n'));
    run('x86_64-w64-mingw32-dlltool', ['-d', definitions, '-l', imports, '-t', join(directory, 'part')]);
    compile(['x86_64-w64-mingw32-g++-posix'], ['iocp'], output, [imports, '-static', '-lws2_32']);
  } finally {
    rmSync(directory, { recursive: true });
  }
}
