import { TaskHandle } from '../tasks/task-handle.js';

type Exports = Record<string | symbol, unknown>;

/**
 * Finds an export, which may be a promise for the function. What CommonJS exports is under `default`, so a transpiled
 * default export is under it twice.
 */
export async function findExport(namespace: Exports, name: string): Promise<unknown> {
  const commonJs = Object(namespace.default) as Exports;
  const inner = Object.hasOwn(commonJs, name) ? commonJs[name] : undefined;
  const outer = await namespace[name];
  const found = typeof outer === 'function' || inner === undefined ? outer : await inner;
  return found instanceof TaskHandle ? found.fn : found;
}
