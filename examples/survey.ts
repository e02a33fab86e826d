/**
 * Hashes and gzips every file in a tree, on every core, and reports duplicates and compressibility.
 *
 *     npm start -- [--sha256sum] [directory]
 */

import { createHash } from 'node:crypto';
import { closeSync, lstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { main, Runtime, spawn, task } from 'pilfer';
import * as cli from './survey-cli.js';

/** Paths are bytes, because a file's name need not be valid UTF-8. */
export type Measured = { path: Buffer; sha256: string; size: number; gzipped: number };
export type Skipped = { path: Buffer; reason: string };
export type Finding = Measured | Skipped;

/** A directory spawns a task for each of its entries, and idle workers steal them. Only the root may be a link. */
const survey = task(import.meta, async (path: Buffer, isRoot: boolean): Promise<Finding[]> => {
  try {
    const stats = isRoot ? statSync(path) : lstatSync(path);
    if (stats.isFile()) return [await measure(path)];
    if (!stats.isDirectory()) return [{ path, reason: stats.isSymbolicLink() ? 'symbolic link' : 'special file' }];

    const names = readdirSync(path, 'buffer').sort(Buffer.compare);
    const children = names.map((name) => spawn(survey, join(path, name), false));
    return (await Promise.all(children)).flat();
  } catch (error) {
    return [{ path, reason: cli.explain(error) }];
  }
});

/** Gzip is the slow part, so each piece of a file is a task, and one huge file still keeps every core busy. */
const gzipPiece = task(import.meta, (path: Buffer, start: number): number => {
  const [piece = ''] = readPieces(path, start);
  return gzipSync(piece).length;
});

async function measure(path: Buffer): Promise<Measured> {
  const hash = createHash('sha256');
  const starts = [];
  let size = 0;
  for (const piece of readPieces(path, 0)) {
    hash.update(piece);
    starts.push(size);
    size += piece.length;
  }
  const lengths = await Promise.all(starts.map((start) => spawn(gzipPiece, path, start)));
  return { path, sha256: hash.digest('hex'), size, gzipped: lengths.reduce((sum, length) => sum + length, 0) };
}

/** Each worker evaluates this module for itself, and so has a buffer of its own. */
const buffer = Buffer.alloc(1 << 20);

function* readPieces(path: Buffer, position: number): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    for (;;) {
      const length = readSync(file, buffer, { position });
      if (length === 0) return;
      yield buffer.subarray(0, length);
      position += length;
    }
  } finally {
    closeSync(file);
  }
}

function join(directory: Buffer, name: Buffer): Buffer {
  return Buffer.from(`${directory.toString('latin1').replace(/\/?$/, '/')}${name.toString('latin1')}`, 'latin1');
}

async function run(label: string, root: Buffer, workers?: number) {
  await using runtime = new Runtime({ workers });
  await runtime.ready();
  using _progress = cli.showProgress(label, runtime);
  const start = performance.now();
  const findings = await runtime.spawn(survey, root, true);
  return { findings, ms: performance.now() - start, workers: runtime.metrics().workers };
}

// Workers import this file to find its tasks, and skip this part.
main(async () => {
  const { root, sha256sum } = cli.readArguments();
  const { findings } = await run('Surveying', root);
  cli.checkRoot(root, findings);
  if (sha256sum) return cli.printDigests(findings);
  cli.printFindings(findings);

  // That run warmed the file cache, so these two meet it in the same state.
  const one = await run('Timing one worker', root, 1);
  const all = await run('Timing all workers', root);
  cli.printSpeedUp(all.workers, all.ms, one.ms);
});
