import ava from 'ava';
import { build } from 'esbuild';
import { inCheckout, Project, TOUR } from './helpers.js';

const test = ava.serial;
const VITEST = inCheckout('node_modules/vitest/vitest.mjs');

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
    await project.node(VITEST, 'run', `--pool=${pool}`, '--testTimeout=0');
    t.deepEqual(resultIn(project), TOUR);
  });
}

test('inside Vitest, JavaScript tasks, worker files and servers run, and a shifted task is refused', async (t) => {
  const project = withSpec(t, "import { test } from 'vitest'", './mixed.js').add('vitest');
  project.write('package.json', '{}');
  project.write('plain.js', 'module.exports = (n) => n + 1;');
  project.write('typed.ts', 'enum Step { Two = 2 }\nexport default (n: number) => n + Step.Two;');
  project.write(
    'shifts.js',
    `import { task } from 'pilfer';
    if (!('__vitest_worker__' in globalThis)) task(import.meta, () => 'the wrong function');
    export const shifted = task(import.meta, () => 'the right function');`,
  );
  project.write(
    'mixed.js',
    `import { spawn, task, tasksFrom } from 'pilfer';
    import { serve } from 'pilfer/http';
    import { shifted } from './shifts';

    const fromFile = task(import.meta, (name) => spawn(tasksFrom(new URL(name, import.meta.url)).default, 10));
    const app = task(import.meta, () => (_, response) => response.end('served'));

    export async function tour() {
      const server = await serve(app, { port: 0 });
      const page = await (await fetch('http://127.0.0.1:' + server.address.port)).text();
      await server.close();
      const refusal = await spawn(shifted).catch(({ code }) => code);
      return [await spawn(fromFile, 'plain.js'), await spawn(fromFile, 'typed.ts'), page, refusal];
    }`,
  );
  await project.node(VITEST, 'run', '--testTimeout=0');
  t.deepEqual(resultIn(project), [11, 12, 'served', 'ERR_TASK_MISMATCH']);
});

for (const [runner, args] of [
  ['ava', ['node_modules/ava/entrypoints/cli.js', '--timeout=2m']],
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
