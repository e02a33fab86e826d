import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NODE_MODULES = fileURLToPath(new URL('../../../node_modules', import.meta.url));
const SOURCE = /(?<!\.d|\.min)\.[cm]?[jt]s$/;
/** Larger files are mostly bundles, which nobody transpiles. */
const MAX_BYTES = 16 * 1024;

/** Up to `count` source files from `node_modules`, spread evenly over its packages. */
export function sources(count: number): string[] {
  const files = readdirSync(NODE_MODULES, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && SOURCE.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => statSync(file).size <= MAX_BYTES)
    .sort();
  const length = Math.min(count, files.length);
  return Array.from({ length }, (_, index) => files[Math.floor((index * files.length) / length)]);
}
