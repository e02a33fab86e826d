import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import test from 'ava';
import { tasksFrom } from 'pilfer';
import { isWindows } from '../platform.js';
import { fixturePath, node, runtimeFor } from './helpers.js';

// Inside the package, so that the scripts can import it by name.
const scratch = fileURLToPath(new URL('../../build', import.meta.url));
mkdirSync(scratch, { recursive: true });
const directory = mkdtempSync(join(scratch, 'a b#c%20é-'));
test.after.always(() => rmSync(directory, { recursive: true }));

for (const name of ['plain.js', 'plain.cjs', 'with-main.js', 'with-main.cjs', 'without-main.js']) {
  cpSync(fixturePath(name), join(directory, name));
}

const SPELLINGS = {
  "the system's own form": (path) => path,
  ...(isWindows && {
    'forward slashes': (path) => path.replaceAll('\\', '/'),
    'a small drive letter': (path) => path[0].toLowerCase() + path.slice(1),
  }),
};

test('a module in an awkwardly named directory is found by its file URL', async (t) => {
  const [runtime, url] = [runtimeFor(t, 1), pathToFileURL(join(directory, 'plain.js'))];
  for (const module of [url, url.href]) t.is(await runtime.spawn(tasksFrom(module).default, 1), 2);
});

for (const [spelling, spell] of Object.entries(SPELLINGS)) {
  const pathOf = (name) => spell(join(directory, name));

  test(`a module is found by a path with ${spelling}`, async (t) => {
    const runtime = runtimeFor(t, 1);
    for (const name of ['plain.js', 'plain.cjs']) t.is(await runtime.spawn(tasksFrom(pathOf(name)).default, 1), 2);
  });

  test(`a script that is started by a path with ${spelling} has its tasks found, and runs once`, async (t) => {
    t.like(await node(pathOf('with-main.js')), { status: 0, stderr: '' });
    t.like(await node(pathOf('with-main.cjs')), { status: 0, stdout: '49\n' });
    t.regex((await node(pathOf('without-main.js'))).stdout, /^the script ran\nERR_ENTRY_WITHOUT_MAIN .*\n$/);
  });
}
