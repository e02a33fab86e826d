/** What V8's stack can say about the caller. */

import { readFileSync } from 'node:fs';
import { findSourceMap } from 'node:module';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';

export type Callee = (...args: never[]) => unknown;

export function callSites(above: Callee, limit: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, sites) => sites;
  Error.stackTraceLimit = limit;
  try {
    const holder = { stack: [] };
    Error.captureStackTrace(holder, above);
    return holder.stack;
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** The caller's line as a stack trace gives it, which is through whatever source map its loader supplies. */
export function sourceLine(above: Callee): number | undefined {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 1;
  const holder = new Error();
  Error.captureStackTrace(holder, above);
  Error.stackTraceLimit = stackTraceLimit;
  const line = /:(\d+):\d+\)?$/.exec(String(holder.stack))?.[1];
  return line === undefined ? undefined : Number(line);
}

/** Whether a module's top-level code is calling, or is awaiting the caller. */
export function isModuleBodyCalling(): boolean {
  return callSites(isModuleBodyCalling, Infinity).some((site) => {
    const isWholeFile = site.getEnclosingLineNumber() === 1 && site.getEnclosingColumnNumber() === 1;
    return isWholeFile && !site.getFunctionName() && !site.getFileName()?.startsWith('node:');
  });
}

export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function toPath(file: string): string {
  return file.startsWith('file:') ? fileURLToPath(file) : file;
}

/**
 * Describes a task for an error message, as in `resize (images.ts:12)`. An arrow function passed straight to `task`
 * has no name, so it is looked for in the source line.
 */
export function labelAt(position: Position, functionName: string): string {
  const entry = findSourceMap(position.file)?.findEntry(position.line - 1, position.column - 1);
  const isMapped = entry !== undefined && 'originalSource' in entry;
  const path = toPath(isMapped ? entry.originalSource : position.file);
  const line = isMapped ? entry.originalLine + 1 : position.line;
  const name = assignedName(path, line, isMapped ? entry.originalColumn : position.column - 1) ?? functionName;
  return name === '' ? `${basename(path)}:${line}` : `${name} (${basename(path)}:${line})`;
}

function assignedName(path: string, line: number, column: number): string | undefined {
  try {
    const before = readFileSync(path, 'utf8')
      .split('\n')
      [line - 1].slice(Math.max(0, column - 200), column);
    return /([\p{ID_Continue}$]+)\s*(?::[^=]*)?[=:]\s*[\w$.]*$/u.exec(before)?.[1];
  } catch {
    // The source need not exist any more; the position is still worth having.
    return undefined;
  }
}
