/** Real installs, which need a registry and a compiler and take a minute. `npm run test:installs` runs them. */

import { readdirSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { build } from 'esbuild';
import { inCheckout, NETWORK, Project, TOUR, TSC } from './helpers.js';

const SLOW = { timeout: 10 * 60_000 };
const NPM_INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];
const tool = (path) => inCheckout(`node_modules/${path}`);

/** It outlasts `test.before`. */
const cleanups = [];
const shelf = new Project({ teardown: (cleanup) => cleanups.push(cleanup) }, { name: 'shelf' });
const tarball = () => shelf.path(readdirSync(shelf.root).find((name) => name.endsWith('.tgz')));

test.before(() => shelf.run('npm', ['pack', '--ignore-scripts', inCheckout('.')], SLOW));
test.after.always(() => {
  for (const cleanup of cleanups) cleanup();
});

/** Without `#` and `%`, which mean something to the `make` that compiles the addon. */
const emptyFolder = (t) => new Project(t, { name: 'my prøject' });

/** The README's first program, and one that uses each entry point. */
async function assertPrograms(t, project) {
  project.write('readme.js', /```js\n(.*?)```/s.exec(readFileSync(inCheckout('README.md'), 'utf8'))[1]);
  t.is(await project.node('readme.js'), '832040\n');

  const options = { bundle: true, packages: 'external', format: 'esm', sourcemap: true, outdir: '.' };
  await build({ ...options, absWorkingDir: project.root, entryPoints: ['main.ts', 'network.ts'] });
  t.deepEqual(await project.json('--enable-source-maps', 'main.js'), TOUR);
  t.is(await project.node('network.js'), NETWORK);

  project.write(
    'required.cjs',
    `const { main, spawn, task } = require('pilfer');
    const { backends } = require('pilfer/poller');
    const hasBackends = task(__filename, () => backends().length > 0);
    main(async () => console.log(JSON.stringify(await spawn(hasBackends))));`,
  );
  t.true(await project.json('required.cjs'));
}

test('installed by npm from the tarball, programs run, and only Piscina and the addon bring packages', async (t) => {
  const project = emptyFolder(t);
  await project.run('npm', [...NPM_INSTALL, tarball()], SLOW);
  await assertPrograms(t, project);
  const { dependencies } = JSON.parse(await project.run('npm', ['ls', '--all', '--json'])).dependencies.pilfer;
  const present = Object.keys(dependencies).filter((name) => dependencies[name].version !== undefined);
  t.deepEqual(present, ['node-addon-api', 'node-gyp-build', 'piscina']);

  const load = () => project.node('--input-type=module', '--eval', "await import('pilfer/bullmq')");
  await t.throwsAsync(load(), { message: /Cannot find package 'bullmq'/ });
  project.add('bullmq');
  await t.notThrowsAsync(load());
});

test('installed by pnpm from the tarball, programs run', async (t) => {
  const project = emptyFolder(t);
  const flags = ['--prefer-offline', '--config.hoist=false', '--dangerously-allow-all-builds'];
  await project.run(process.execPath, [tool('pnpm/bin/pnpm.mjs'), 'add', ...flags, tarball()], SLOW);
  await assertPrograms(t, project);
});

test('installed by npm from a git URL, programs run', async (t) => {
  // A repository of the working tree, so that this tests what is about to be committed.
  const repository = shelf.path('repository.git');
  const git = (...args) => shelf.run('git', ['--git-dir', repository, ...args], { cwd: inCheckout('.') });
  await git('init', '--bare');
  await git('--work-tree=.', 'add', '--all');
  await git('--work-tree=.', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '--message=Snapshot');

  const project = emptyFolder(t);
  await project.run('npm', [...NPM_INSTALL, `git+${pathToFileURL(repository)}`], SLOW);
  await assertPrograms(t, project);
});

test('publint has nothing to say', async (t) => {
  await t.notThrowsAsync(shelf.run(process.execPath, [tool('publint/src/cli.js'), '--strict', tarball()], SLOW));
});

test('are-the-types-wrong finds no problem', async (t) => {
  const args = [tool('@arethetypeswrong/cli/dist/index.js'), '--config-path', inCheckout('.attw.json'), tarball()];
  await t.notThrowsAsync(shelf.run(process.execPath, args, SLOW));
});

test("the published types of every entry point compile, with none of the project's own dev dependencies", async (t) => {
  const project = emptyFolder(t).add('@types/node', 'bullmq');
  project.write('node_modules/pilfer/.keep', '');
  await project.run('tar', ['-xzf', tarball(), '--strip-components=1', '-C', 'node_modules/pilfer']);
  const entries = Object.keys(JSON.parse(project.read('node_modules/pilfer/package.json')).exports);
  const imports = entries
    .filter((entry) => !entry.endsWith('.json'))
    .map((entry) => `import 'pilfer${entry.slice(1)}';`);
  project.write('entries.ts', imports.join('\n'));
  project.write('entries.cts', imports.join('\n'));
  const flags = '--strict --noEmit --types node --module nodenext --allowImportingTsExtensions'.split(' ');
  const args = [TSC, ...flags, 'entries.ts', 'entries.cts', 'main.ts', 'network.ts'];
  await t.notThrowsAsync(project.run(process.execPath, args, SLOW));
});
