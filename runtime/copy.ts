/** Which copy of Pilfer this is, and where. Its code may be in its package, or inside an application's bundle. */

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { coded } from './errors.js';

/** The build replaces this with a digest of the code. Copies that have the same one are one runtime. */
export const BUILD = 'pilfer:%DIGEST%';

/** The file that holds this code. A bundler that writes CommonJS leaves `import.meta` empty. */
export const CODE_URL = import.meta.url ?? pathToFileURL(__filename).href;

const CORE = 'dist/package/pilfer.js';

export const IS_BUNDLED = !CODE_URL.endsWith(`/${CORE}`);

let root: string | undefined;

/** The path of a file in the installed package, for what no bundle can hold. */
export function installed(path: string): string {
  root ??= findPackage();
  return join(root, path);
}

function findPackage(): string {
  let folder: string;
  try {
    folder = dirname(createRequire(CODE_URL).resolve('pilfer/package.json'));
  } catch {
    throw notInstalled('none is installed');
  }
  const isInside = CODE_URL.startsWith(pathToFileURL(join(folder, 'dist/')).href);
  if (isInside || readFileSync(join(folder, CORE)).includes(BUILD)) return folder;
  throw notInstalled('another version is installed');
}

function notInstalled(problem: string): Error {
  const message = `spawnBlocking and the network need the package of the Pilfer in ${CODE_URL}, but ${problem} there`;
  return coded(Error, 'ERR_NOT_INSTALLED', message);
}

/** Loads one of the package's dependencies, which a strict layout such as pnpm's hides from the application. */
export function requireDependency<Module>(name: string): Module {
  return createRequire(installed('package.json'))(name);
}

let v8Module: typeof import('node:v8') | undefined;

/** Keeps what few programs need out of every thread's start. */
export function v8(): typeof import('node:v8') {
  v8Module ??= process.getBuiltinModule('node:v8');
  return v8Module;
}
