/** Has a worker load modules as the application's own thread does, where Node does not see to that. */

import { isUnderVitest } from '../../tasks/vitest.js';
import { registerTsx } from './tsx.js';
import { importWithVite, needsVite } from './vite.js';

export type Namespace = Record<string, unknown>;

let prepared: Promise<void> | undefined;

export async function load(url: string): Promise<Namespace> {
  prepared ??= registerTsx();
  await prepared;
  return isUnderVitest && needsVite(url) ? importWithVite(url) : import(url);
}
