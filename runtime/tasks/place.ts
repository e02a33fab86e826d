/** Where a declaration stands, in a form that threads can compare. */

import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { wrongType } from '../validate.js';
import { type Callee, callSites, type Position, sourceLine } from './call-sites.js';
import { isUnderVitest } from './vitest.js';

/** A module's `import.meta` or `__filename`. */
export type OwnModule = { readonly url: string } | string;

export function moduleUrl(module: unknown): string | undefined {
  if (module instanceof URL) return module.href;
  if (typeof module !== 'string') return undefined;
  if (isAbsolute(module)) return pathToFileURL(module).href;
  return URL.canParse(module) ? new URL(module).href : undefined;
}

function isPlainObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** V8 names a CommonJS module by its path, and an ES module by its URL. */
function scriptPath(site: NodeJS.CallSite | undefined): string | undefined {
  const file = site?.getFileName();
  return file && isAbsolute(file) ? file : undefined;
}

/** The call of `declarer`, such as `task`, that is under way. */
export class Place {
  readonly url: string;
  readonly position: Position;
  /** Present if a loader has rewritten the module in a way that another thread's may not. */
  private readonly originalLine: number | undefined;

  /** `argument` is what an error calls `module`. */
  constructor(declarer: Callee, argument: string, module: OwnModule) {
    const [site] = callSites(declarer, 1);
    // Node's `import.meta` has no prototype. A tool that turns a module into a script makes its own, or leaves it empty.
    const isImitation = isPlainObject(module);
    const isEmpty = isImitation && Object.keys(module).length === 0;
    const url = moduleUrl(isEmpty ? scriptPath(site) : typeof module === 'string' ? module : module?.url);
    if (url === undefined) throw wrongType(argument, 'import.meta or __filename', module);

    this.url = url;
    this.position = {
      file: site?.getFileName() ?? url,
      line: site?.getLineNumber() ?? 1,
      column: site?.getColumnNumber() ?? 1,
    };
    this.originalLine = (isImitation && !isEmpty) || isUnderVitest ? sourceLine(declarer) : undefined;
  }

  /** For `isSameMark`. `outline` is what survives a rewriting of the module, and `detail` what does not. */
  mark(outline = '', detail = ''): string {
    const { line, column } = this.position;
    return this.originalLine === undefined ? `${line}${outline}:${column}${detail}` : `${this.originalLine}${outline}`;
  }
}

/** Whether two threads' marks agree as far as both go. */
export function isSameMark(a: string, b: string): boolean {
  return a === b || a.startsWith(`${b}:`) || b.startsWith(`${a}:`);
}
