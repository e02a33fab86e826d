import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { CODE_URL, IS_BUNDLED } from '../copy.js';
import { coded } from '../errors.js';
import { checkFunction } from '../validate.js';
import { toPath } from './call-sites.js';
import type { Definition } from './definition.js';

const STATE: unique symbol = Symbol.for('pilfer.main');
const scope: typeof globalThis & { [STATE]?: { wasCalled: boolean; isSkipped: boolean } } = globalThis;
scope[STATE] ??= { wasCalled: false, isSkipped: false };
/** Common to all copies of Pilfer, since one's threads may import a script that calls another's `main`. */
const state = scope[STATE];

/** @internal */
export function skipMain(): void {
  state.isSkipped = true;
}

/**
 * The body of a script that also declares tasks. Workers import the script to find those, and skip this. If `body`
 * fails, the error is printed and the process exits with code 1.
 *
 * @example
 * const square = task(import.meta, (n: number) => n * n);
 * main(async () => console.log(await spawn(square, 7)));
 */
export function main(body: () => unknown): void {
  checkFunction('The argument of main', body);
  if (state.isSkipped) return;
  state.wasCalled = true;
  // Deferred, so that the body sees what the script declares below it.
  Promise.resolve()
    .then(body)
    .catch((error: unknown) => {
      console.error(error);
      process.exit(1);
    });
}

/**
 * Throws if workers, to find this task, would have to run the whole program again.
 *
 * @internal
 */
export function checkNotBareEntry(definition: Definition): void {
  if (!isBareEntry(definition.locator.url)) return;
  throw coded(
    Error,
    'ERR_ENTRY_WITHOUT_MAIN',
    `Task ${definition.label} is declared in the entry script, which every worker would run again. ` +
      "Put the script's body in main(async () => { ... }), or move the task to a module of its own.",
  );
}

/**
 * Throws if workers, to load Pilfer itself, would have to run the whole program again.
 *
 * @internal
 */
export function checkNotBareBundle(): void {
  if (!IS_BUNDLED || !isBareEntry(CODE_URL)) return;
  throw coded(
    Error,
    'ERR_ENTRY_WITHOUT_MAIN',
    'Pilfer is bundled into the entry script, which every worker would run again. ' +
      "Put the script's body in main(async () => { ... }).",
  );
}

function isBareEntry(url: string): boolean {
  return !state.wasCalled && !state.isSkipped && toPath(url) === entryPath();
}

let entry: { path: string | undefined } | undefined;

/** Resolved as Node does, since the command line may leave out the extension or go through a link. */
function entryPath(): string | undefined {
  const script = process.argv[1] ?? '';
  try {
    entry ??= { path: isAbsolute(script) ? createRequire(script).resolve(script) : undefined };
  } catch {
    // Under `node --eval`, it is only an argument.
    entry = { path: undefined };
  }
  return entry.path;
}
