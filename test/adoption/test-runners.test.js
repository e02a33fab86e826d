import ava from 'ava';
import { build } from 'esbuild';
import { inCheckout, Project, TOUR } from './helpers.js';

const test = ava.serial;

/** The outer test reads the result from a file, so that it cannot pass because the inner one never ran. */
function withSpec(t, testImport, tour) {
  // Vite takes `#` for the start of a URL's fragment.
  const project = new Project(t, { name: 'my prøject' }).install();
  project.write(
    'tour.test.js',
    `${testImport};
    import { writeFileSync } from 'node:fs';
    import { tour } from '${tour}';
    test('tour', async (t) => {
      writeFileSync('result.json', JSON.stringify(await tour()));
      t.pass?.();
    });`,
  );
  return project;
}

const resultIn = (project) => JSON.parse(project.read('result.json'));

for (const pool of ['forks', 'threads']) {
  test(`TypeScript tasks run inside Vitest's ${pool}`, async (t) => {
    const project = withSpec(t, "import { test } from 'vitest'", './tour').add('vitest');
    await project.node(inCheckout('node_modules/vitest/vitest.mjs'), 'run', `--pool=${pool}`, '--testTimeout=0');
    t.deepEqual(resultIn(project), TOUR);
  });
}

for (const [runner, args] of [
  ['ava', ['node_modules/ava/entrypoints/cli.mjs', '--timeout=2m']],
  ['node:test', ['--test']],
]) {
  test(`tasks run inside ${runner}`, async (t) => {
    const project = withSpec(t, `import test from '${runner}'`, './tour.js').add('ava');
    const options = { bundle: true, packages: 'external', format: 'esm', sourcemap: true };
    await build({ ...options, entryPoints: [project.path('tour.ts')], outdir: project.root });
    await project.run(process.execPath, args, { env: { NODE_OPTIONS: '--enable-source-maps' } });
    t.deepEqual(resultIn(project), TOUR);
  });
}
