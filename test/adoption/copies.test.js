import ava from 'ava';
import { build } from 'esbuild';
import { Project } from './helpers.js';

const test = ava.serial;

/** An app, and a library that has its own installed copy of Pilfer. */
function withLibrary(t, version) {
  const project = new Project(t).install().install('node_modules/library', version);
  project.write(
    'node_modules/library/index.mjs',
    `import { Channel, spawn, task } from 'pilfer';
    export const double = task(import.meta, (n) => 2 * n);
    export const doubled = (n) => spawn(double, n);
    export const channel = () => new Channel(1);`,
  );
  project.write(
    'app.js',
    `import { configure, main, spawn, task, tasksFrom } from 'pilfer';
    import { channel, double, doubled } from 'library/index.mjs';

    const inTask = task(import.meta, (n) => doubled(n));
    const send = task(import.meta, (out) => out.trySend(1));
    const exported = tasksFrom(process.cwd() + '/node_modules/library/index.mjs').double;

    configure({ workers: 1 });
    main(async () => {
      const attempts = [doubled(1), spawn(inTask, 2), spawn(double, 3), spawn(exported, 4), spawn(send, channel())];
      console.log(JSON.stringify(await Promise.all(attempts.map((attempt) => attempt.catch(({ message }) => message)))));
    });`,
  );
  return project;
}

test('two copies of one version are one runtime', async (t) => {
  t.deepEqual(await withLibrary(t).json('app.js'), [2, 4, 6, 8, true]);
});

test("two versions each run their own tasks, and refuse the other's tasks and handles", async (t) => {
  const [direct, nested, declared, exported, handle] = await withLibrary(t, 'other').json('app.js');
  t.deepEqual([direct, nested], [2, 4]);
  for (const message of [declared, exported]) t.regex(message, /another installed copy of Pilfer/);
  t.regex(handle, /args\[0\] cannot be sent.*Channel/);
});

test("two versions in one bundle do not run the app's main on each other's threads", async (t) => {
  const project = withLibrary(t, 'other');
  const options = { bundle: true, minify: true, platform: 'node', format: 'esm' };
  await build({ ...options, entryPoints: [project.path('app.js')], outfile: project.path('out.js') });
  t.like(await project.json('out.js'), [2, 4]);
});
