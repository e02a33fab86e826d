/** Builds harness.cc with ThreadSanitizer and runs each of its cases on each back end. Needs Linux and g++. */

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const HANG_MS = 60_000;
const FLAGS = ['-std=c++17', '-g1', '-fsanitize=thread', '-Wall', '-Wextra', '-Werror'];
const NEED_NODE = ['addon.cc', 'watcher.cc'];

// Otherwise it takes any I/O to order the threads, which would hide races.
const env = { TSAN_OPTIONS: 'io_sync=0' };

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const directory = mkdtempSync(join(tmpdir(), 'pilfer-'));
const harness = join(directory, 'harness');
process.on('exit', () => rmSync(directory, { recursive: true }));

const { variables } = JSON.parse(readFileSync(here('../../poller-native/sources.gypi'), 'utf8'));
const sources = ['common', 'posix', 'epoll'].flatMap((part) => variables[`${part}_sources`]);
const core = sources.filter((source) => !NEED_NODE.includes(source));

// As one translation unit, so that the standard headers are compiled once.
const includes = core.flatMap((source) => ['-include', here(`../../poller-native/${source}`)]);
execFileSync('g++', [...FLAGS, ...includes, here('harness.cc'), '-o', harness], { stdio: 'inherit' });

for (const line of execFileSync(harness, { encoding: 'utf8' }).trim().split('\n')) {
  const [backend, name] = line.split(' ');
  test(`ThreadSanitizer: ${name} on ${backend}`, () => {
    const { status, stderr, error } = spawnSync(harness, [backend, name], { encoding: 'utf8', timeout: HANG_MS, env });
    assert.ifError(error);
    if (name === 'planted-race') assert.match(stderr, /ThreadSanitizer: data race/);
    else assert.equal(status, 0, stderr);
  });
}
