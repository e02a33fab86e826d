import { rmSync } from 'node:fs';
import ava from 'ava';
import { build } from 'esbuild';
import { NETWORK, Project, TOUR } from './helpers.js';

const test = ava.serial;

/** Builds `out/NAME.js`, and removes the sources so that nothing can fall back on them. */
async function bundle(project, entryPoints, options) {
  const settings = { bundle: true, minify: true, sourcemap: true, platform: 'node', logLevel: 'silent' };
  await build({ ...settings, absWorkingDir: project.root, entryPoints, outdir: 'out', ...options });
  project.write('out/package.json', JSON.stringify({ type: options.format === 'esm' ? 'module' : 'commonjs' }));
  for (const source of ['tasks.ts', ...entryPoints]) rmSync(project.path(source));
}

for (const [kind, options] of [
  ['an ES module', { format: 'esm' }],
  ['CommonJS', { format: 'cjs' }],
  ['an ES module that imports Pilfer', { format: 'esm', packages: 'external' }],
  ['CommonJS that requires Pilfer', { format: 'cjs', packages: 'external' }],
  ['chunks, with names kept', { format: 'esm', splitting: true, keepNames: true }],
]) {
  test(`an app runs when bundled and minified as ${kind}`, async (t) => {
    const project = new Project(t).install();
    await bundle(project, ['main.ts', 'network.ts'], options);
    t.deepEqual(await project.json('--enable-source-maps', 'out/main.js'), TOUR);
    t.is(await project.node('out/network.js'), NETWORK);
  });
}

test('with no node_modules a bundle runs tasks, and says what blocking tasks and the network lack', async (t) => {
  const project = new Project(t).install();
  await bundle(project, ['main.ts', 'network.ts'], { format: 'esm' });
  rmSync(project.path('node_modules'), { recursive: true });
  t.deepEqual(await project.json('--enable-source-maps', 'out/main.js'), { ...TOUR, blocking: 'ERR_NOT_INSTALLED' });
  await t.throwsAsync(project.node('out/network.js'), { message: /code: 'ERR_NOT_INSTALLED'/ });
});

test('a bundle refuses blocking tasks if another version is installed beside it', async (t) => {
  const project = new Project(t).install();
  await bundle(project, ['main.ts'], { format: 'esm' });
  rmSync(project.path('node_modules'), { recursive: true });
  project.install('.', 'other');
  t.like(await project.json('out/main.js'), { fib: 55, blocking: 'ERR_NOT_INSTALLED' });
});

test('a bundle without main is told to use it, and is not run again', async (t) => {
  const project = new Project(t).install();
  project.write(
    'bare.js',
    `import { Runtime } from 'pilfer';
    console.log('ran');
    await new Runtime().ready().catch(({ code }) => console.log(code));`,
  );
  await bundle(project, ['bare.js'], { format: 'esm' });
  t.is(await project.node('out/bare.js'), 'ran\nERR_ENTRY_WITHOUT_MAIN\n');
});

test('a lock at the top level of a bundle is refused, as in any task module', async (t) => {
  const project = new Project(t).install();
  project.write(
    'lock.js',
    `import { main, Mutex, spawn, task } from 'pilfer';
    const lock = new Mutex();
    const enter = task(import.meta, () => lock.run(() => 'entered'));
    main(() => spawn(enter).then(console.log, ({ code }) => console.log(code)));`,
  );
  await bundle(project, ['lock.js'], { format: 'esm' });
  t.is(await project.node('out/lock.js'), 'ERR_NOT_SHARED\n');
});
