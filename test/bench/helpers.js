import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { evaluate } from '../../dist/bench/results.js';
import { node } from '../runtime/helpers.js';

export const script = (name) => fileURLToPath(new URL(`../../dist/bench/${name}.js`, import.meta.url));
export const bench = (...args) => node(script('main'), ...args);
export const report = (...args) => node(script('report/main'), ...args);

/** A path in a folder that lasts as long as the test. With `content`, the file is written too. */
export function fileFor(t, name, content) {
  const folder = mkdtempSync(join(tmpdir(), 'pilfer-bench-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  const path = join(folder, name);
  if (content !== undefined) writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

export const TIME = { time: { unit: 'ms', better: 'lower' } };

/** Each contender's values stand for every one of the figures. */
export function resultOf(workload, values, figures = TIME, workers = 2) {
  const evaluated = Object.entries(figures).map(([name, figure]) => {
    const samples = Object.entries(values).map(([contender, taken]) => [
      contender,
      taken.map((one) => ({ [name]: one })),
    ]);
    return [name, evaluate(name, figure, new Map(samples), workers)];
  });
  return { workload, description: workload, workers, seconds: 1, figures: Object.fromEntries(evaluated), absent: {} };
}

export function runOf(...results) {
  const machine = { node: 'v20.0.0', platform: 'linux-x64', cpu: 'A CPU', cores: 2 };
  return { version: 1, date: '2000-01-01T00:00:00.000Z', ...machine, rounds: 3, stepsPerMs: 1, results };
}
