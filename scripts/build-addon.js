// Builds the addon unless it is up to date.
//   --optional         succeed even if it cannot be built, since only networking needs it
//   --unless-prebuilt  do nothing if the package came with a binary that loads here
// PILFER_BUILD may list `strict` (warnings are errors) and `sanitize` (AddressSanitizer and UBSan), with commas.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
const directory = fileURLToPath(new URL('../poller-native', import.meta.url));
const stamp = join(directory, 'build', 'stamp');
const variants = process.env.PILFER_BUILD?.split(',') ?? [];

function fingerprint() {
  const hash = createHash('sha256').update(`${process.platform} ${process.arch} ${variants}`);
  const sources = readdirSync(directory, { recursive: true }).filter((name) =>
    /^(?!build).*\.(cc|h|gypi?)$/.test(name),
  );
  for (const name of sources.sort()) hash.update(name).update(readFileSync(join(directory, name)));
  return hash.digest('hex');
}

/** The project's own copy in a clone, and the package manager's in an installed package. */
function nodeGyp() {
  try {
    return require.resolve('node-gyp/bin/node-gyp.js');
  } catch {
    return process.env.npm_config_node_gyp;
  }
}

function build() {
  const gyp = nodeGyp();
  if (gyp === undefined) return false;
  // Headers that came with Node save a download.
  const prefix = join(process.execPath, '..', '..');
  const headers = existsSync(join(prefix, 'include', 'node', 'common.gypi')) ? [`--nodedir=${prefix}`] : [];
  const defines = variants.map((variant) => `-D${variant}=true`);
  const args = [gyp, 'rebuild', '--jobs=max', '--loglevel=error', ...headers, '--', ...defines];
  return spawnSync(process.execPath, args, { cwd: directory, stdio: ['ignore', 'ignore', 'inherit'] }).status === 0;
}

function hasPrebuild() {
  process.env.PREBUILDS_ONLY = '1';
  try {
    return require('node-gyp-build')(directory) !== undefined;
  } catch {
    return false;
  }
}

if (process.argv.includes('--unless-prebuilt') && hasPrebuild()) process.exit();

const wanted = fingerprint();
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  if (build()) writeFileSync(stamp, wanted);
  else {
    console.error("Pilfer's addon was not built. Tasks work without it; pilfer/net and pilfer/poller need it.");
    if (!process.argv.includes('--optional')) process.exitCode = 1;
  }
}
