/** The survey's command line and its reports. The tasks are in `survey.ts`. */

import { isUtf8 } from 'node:buffer';
import { fileURLToPath } from 'node:url';
import { getSystemErrorMap, parseArgs } from 'node:util';
import type { Runtime, WorkerMetrics } from 'pilfer';
import type { Finding, Measured } from './survey.js';

const USAGE = 'Usage: npm start -- [--sha256sum] [directory]';
const ROWS = 5;

export function readArguments(): { root: Buffer; sha256sum: boolean } {
  // The reader may leave early, as `head` does.
  process.stdout.on('error', (error: NodeJS.ErrnoException) =>
    error.code === 'EPIPE' ? process.exit() : quit(explain(error)),
  );
  try {
    const { values, positionals } = parseArgs({ options: { sha256sum: { type: 'boolean' } }, allowPositionals: true });
    if (positionals.length > 1) quit(USAGE);
    // npm runs scripts in the package's directory, and says here where the user was.
    process.chdir(
      positionals.length > 0 ? (process.env.INIT_CWD ?? '.') : fileURLToPath(new URL('../..', import.meta.url)),
    );
    return { root: Buffer.from(positionals[0] ?? 'node_modules'), sha256sum: values.sha256sum ?? false };
  } catch (error) {
    quit(`${explain(error)}\n${USAGE}`);
  }
}

export function checkRoot(root: Buffer, [first]: Finding[]): void {
  if (first?.path.equals(root) && 'reason' in first) quit(`Cannot survey ${printable(root)}: ${first.reason}`);
}

/** Says what went wrong without the path, which Node's own messages quote unescaped. */
export function explain(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

export function showProgress(label: string, runtime: Runtime): Disposable | undefined {
  if (!process.stderr.isTTY) return undefined;
  const show = (text: string) => process.stderr.write(`\r${text}\x1b[K`);
  const update = () => {
    const { completed, spawned } = runtime.metrics();
    show(`${label}: ${completed} of ${spawned} tasks`);
  };
  update();
  const timer = setInterval(update, 100);
  return {
    [Symbol.dispose]() {
      clearInterval(timer);
      show('');
    },
  };
}

/** Down a pipe these are the bytes that `sha256sum` writes, so `sha256sum --check` can find every file again. */
export function printDigests(findings: Finding[]): void {
  for (const finding of findings) {
    if ('reason' in finding) console.error(`Skipped ${printable(finding.path)}: ${finding.reason}`);
    else if (process.stdout.isTTY) console.log(`${finding.sha256}  ${printable(finding.path)}`);
    else {
      const name = finding.path.toString('latin1');
      const escaped = name.replace(/[\\\n\r]/g, (character) => JSON.stringify(character).slice(1, -1));
      process.stdout.write(`${escaped === name ? '' : '\\'}${finding.sha256}  ${escaped}\n`, 'latin1');
    }
  }
}

export function printFindings(findings: Finding[]): void {
  const files = findings.filter((finding) => 'sha256' in finding);
  const skipped = findings.filter((finding) => 'reason' in finding);
  const total = (field: 'size' | 'gzipped') => files.reduce((sum, file) => sum + file[field], 0);
  console.log(`${count(files.length, 'file')}, ${shrinkage({ size: total('size'), gzipped: total('gzipped') })}`);

  printList('Duplicates', duplicates(files), (copies) => {
    const [first, second] = copies;
    const names = `${printable(first.path)} = ${printable(second.path)}${copies.length > 2 ? ' = ...' : ''}`;
    return `${bytes(waste(copies))} wasted by ${copies.length} copies: ${names}`;
  });
  const saving = (file: Measured) => file.size - file.gzipped;
  const compressible = files.filter((file) => saving(file) > 0).sort((a, b) => saving(b) - saving(a));
  printList('Compressible', compressible, (file) => `${shrinkage(file)}: ${printable(file.path)}`);

  // Links come last, and only they are cut short: there are often many, and nothing is wrong with them.
  const links = skipped.filter(({ reason }) => reason === 'symbolic link');
  const problems = skipped.filter(({ reason }) => reason !== 'symbolic link');
  printList('Skipped', problems, ({ path, reason }) => `${printable(path)}: ${reason}`, Infinity);
  printList('Links not followed', links, ({ path }) => printable(path));
}

export function printSpeedUp(workers: WorkerMetrics[], ms: number, oneWorkerMs: number): void {
  console.log();
  for (const [id, { tasksRun, steals }] of workers.entries()) {
    console.log(`Worker ${id}: ${count(tasksRun, 'task')}, ${count(steals, 'steal')}`);
  }
  const times = `${ms.toFixed(0)} ms on ${count(workers.length, 'worker')}, ${oneWorkerMs.toFixed(0)} ms on one`;
  console.log(`Speed-up: ${(oneWorkerMs / ms).toFixed(2)}× (${times})`);
}

/** Sets of files with the same content, the most wasteful first. Empty files waste nothing, and are left out. */
function duplicates(files: Measured[]): Measured[][] {
  const sets = new Map(files.map((file) => [file.sha256, [] as Measured[]]));
  for (const file of files) sets.get(file.sha256)?.push(file);
  return [...sets.values()].filter((copies) => waste(copies) > 0).sort((a, b) => waste(b) - waste(a));
}

function waste(copies: Measured[]): number {
  return copies[0].size * (copies.length - 1);
}

function printList<Item>(title: string, items: Item[], describe: (item: Item) => string, rows = ROWS): void {
  if (items.length === 0) return;
  console.log(`\n${title} (${items.length > rows ? `${rows} of ` : ''}${items.length})`);
  for (const item of items.slice(0, rows)) console.log(`  ${describe(item)}`);
}

/** Spells out, as `\xNN`, whatever could break a line, steer a terminal or fail to decode. */
function printable(path: Buffer): string {
  const [encoding, unsafe] = isUtf8(path)
    ? (['utf8', /[\p{C}\p{Zl}\p{Zp}\\]/gu] as const)
    : (['latin1', /[^ -~]|\\/g] as const);
  const spell = (character: string) => Buffer.from(character, encoding).toString('hex').replace(/../g, '\\x$&');
  return path.toString(encoding).replace(unsafe, spell);
}

function shrinkage({ size, gzipped }: Pick<Measured, 'size' | 'gzipped'>): string {
  return size === 0 ? bytes(0) : `${bytes(size)}, ${bytes(gzipped)} gzipped (${Math.round((100 * gzipped) / size)}%)`;
}

function bytes(size: number): string {
  const power = Math.min(4, Math.floor(Math.log2(size || 1) / 10));
  return power === 0 ? `${size} B` : `${(size / 1024 ** power).toFixed(1)} ${'KMGT'[power - 1]}iB`;
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

function quit(message: string): never {
  console.error(message);
  process.exit(1);
}
