/** Has a worker load modules as the application's own thread does, where Node does not see to that. */

import { isUnderVitest } from '../../tasks/vitest.js';
import { importWithVite, needsVite } from './vite.js';

export type Namespace = Record<string, unknown>;

export function load(url: string): Promise<Namespace> {
  return isUnderVitest && needsVite(url) ? importWithVite(url) : import(url);
}
