import { readFileSync, writeFileSync } from 'node:fs';
import type { Result } from './results.js';

export const VERSION = 1;

/** One invocation's results, as `--json` writes them. */
export interface Run {
  version: typeof VERSION;
  date: string;
  node: string;
  platform: string;
  cpu: string;
  cores: number;
  rounds: number;
  stepsPerMs: number;
  results: Result[];
}

/** A type's name, a list of one shape, or an object's fields. `*` is every field, and `?` marks an optional one. */
type Shape = 'string' | 'number' | [Shape] | { [field: string]: Shape };

const FIGURE: Shape = {
  unit: 'string',
  'better?': 'string',
  'percentile?': 'number',
  'taskMicroseconds?': 'number',
  contenders: { '*': { median: 'number', min: 'number', max: 'number', values: ['number'], 'ratio?': 'number' } },
  verdicts: [
    { target: { 'atLeast?': 'number', 'under?': 'number' }, status: 'string', 'best?': 'string', 'value?': 'number' },
  ],
};

const RUN: Shape = {
  date: 'string',
  node: 'string',
  platform: 'string',
  cpu: 'string',
  cores: 'number',
  rounds: 'number',
  results: [
    {
      workload: 'string',
      description: 'string',
      workers: 'number',
      figures: { '*': FIGURE },
      absent: { '*': 'string' },
    },
  ],
};

function check(value: unknown, shape: Shape, path: string): void {
  const wanted = typeof shape === 'string' ? shape : Array.isArray(shape) ? 'array' : 'object';
  const found = Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
  if (found !== wanted) throw new Error(`${path} should be of type ${wanted}, not ${found}`);
  if (typeof shape === 'string') return;
  const fields = value as Record<string, unknown>;
  for (const [key, inner] of Object.entries(Array.isArray(shape) ? { '*': shape[0] } : shape)) {
    for (const field of key === '*' ? Object.keys(fields) : [key.replace('?', '')]) {
      if (fields[field] !== undefined || !key.endsWith('?')) check(fields[field], inner, `${path}.${field}`);
    }
  }
}

export function readRun(file: string): Run {
  try {
    // Unlike `readFileSync`, a decoder drops the byte order mark that some editors add.
    const run = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)));
    if (run?.version !== VERSION) throw new Error(`its version is ${JSON.stringify(run?.version)}, not ${VERSION}`);
    check(run, RUN, 'run');
    return run;
  } catch (cause) {
    throw new Error(`Cannot read benchmark results from ${file}: ${(cause as Error).message}`, { cause });
  }
}

export function writeRun(file: string, run: Run): void {
  writeFileSync(file, `${JSON.stringify(run, null, 2)}\n`);
}
