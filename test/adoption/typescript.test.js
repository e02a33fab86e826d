import ava from 'ava';
import { inCheckout, NETWORK, Project, TOUR, TSC } from './helpers.js';

const test = ava.serial;
const TSX = inCheckout('node_modules/tsx/dist/cli.mjs');

test('compiled TypeScript runs, and its stack traces point at the source', async (t) => {
  const project = new Project(t).install().add('@types/node');
  const flags = '--strict --skipLibCheck --types node --module nodenext --rewriteRelativeImportExtensions --sourceMap';
  await project.node(TSC, ...flags.split(' '), '--outDir', 'out', 'main.ts');
  t.deepEqual(await project.json('--enable-source-maps', 'out/main.js'), TOUR);
});

test('TypeScript runs under type stripping', async (t) => {
  t.deepEqual(await new Project(t).install().json('main.ts'), TOUR);
});

for (const type of ['module', 'commonjs']) {
  test(`TypeScript runs under the tsx command, in a package of type ${type}`, async (t) => {
    const project = new Project(t, { type }).install();
    t.deepEqual(await project.json(TSX, 'main.ts'), TOUR);
    t.is(await project.node(TSX, 'network.ts'), NETWORK);
  });
}

test('tsx may be a flag of the process, or in NODE_OPTIONS', async (t) => {
  const project = new Project(t).install().add('tsx');
  t.deepEqual(await project.json('--import', 'tsx', 'main.ts'), TOUR);
  const output = await project.run(process.execPath, ['main.ts'], { env: { NODE_OPTIONS: '--import=tsx' } });
  t.deepEqual(JSON.parse(output), TOUR);
});

test("tsx may be a flag of a runtime's threads alone", async (t) => {
  const project = new Project(t).install().add('tsx');
  project.write('colours.ts', 'enum Colour { Red, Green }\nexport const name = (value: Colour) => Colour[value];');
  project.write(
    'plain.js',
    `import { Runtime, tasksFrom } from 'pilfer';
    const { name } = tasksFrom(new URL('colours.ts', import.meta.url));
    console.log(await new Runtime({ workers: 1, execArgv: ['--import', 'tsx'] }).spawn(name, 1));`,
  );
  t.is(await project.node('plain.js'), 'Green\n');
});

test("a library's tasks are found although tsx turns it into CommonJS for the caller alone", async (t) => {
  const project = new Project(t, { type: 'commonjs' }).install();
  project.write(
    'node_modules/library/index.mjs',
    `import { spawn, task } from 'pilfer';

    const one = task(import.meta, () => 1);
    export const two = task(import.meta, async () => 1 + (await spawn(one)));`,
  );
  project.write(
    'caller.ts',
    `import { spawn } from 'pilfer';
    import { two } from 'library/index.mjs';
    spawn(two).then(console.log);`,
  );
  t.is(await project.json(TSX, 'caller.ts'), 2);
});
