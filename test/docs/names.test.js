import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import test from 'ava';
import ts from 'typescript';
import { inCheckout } from '../adoption/helpers.js';
import { find, namesIn, pageAt, pages } from './pages.js';

const read = (path) => readFileSync(inCheckout(path), 'utf8');
const manifest = JSON.parse(read('package.json'));
const reference = pageAt('docs/reference.md');
const topics = pages.filter((page) => page.path.startsWith('docs/') && page !== reference);
const documented = namesIn(topics.flatMap((page) => page.tokens));
const source = readdirSync(inCheckout('runtime'), { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => read(`runtime/${path}`))
  .join('\n');

const entries = Object.entries(manifest.exports)
  .filter(([, { types }]) => types !== undefined)
  .map(([path, { types }]) => ({ name: posix.join('pilfer', path), file: inCheckout(types) }));
const program = ts.createProgram(
  entries.map(({ file }) => file),
  { module: ts.ModuleKind.NodeNext, noLib: true, types: [] },
);
const checker = program.getTypeChecker();

/** The options, methods and fields that Pilfer itself declares for a class or an interface. */
function membersOf(exported) {
  const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  const isPublic = (declaration) =>
    !program.isSourceFileFromExternalLibrary(declaration.getSourceFile()) &&
    (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier) === 0;
  const members = checker.getDeclaredTypeOfSymbol(symbol).getProperties();
  return members.filter(({ name, declarations }) => /^[a-z]/i.test(name) && declarations?.some(isPublic));
}

function follow(page, href) {
  const [file, anchor] = href.split('#');
  const path = file === '' ? page.path : posix.join(posix.dirname(page.path), file);
  return { path, anchor, section: pageAt(path)?.section(anchor) };
}

/** Each match in the manual that `exists` denies, with its page. */
const unknown = (pattern, exists) =>
  pages.flatMap(({ path, text }) =>
    (text.match(pattern) ?? []).filter((name) => !exists(name)).map((name) => `${path}: ${name}`),
  );

for (const { name, file } of entries) {
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));

  test(`the reference lists just the exports of ${name}, and links each value to its description`, async (t) => {
    const [{ rows }] = find(reference.section(name.replace('/', '')), 'table');
    const column = (index) => rows.flatMap((row) => [...namesIn(row[index].tokens)]);
    t.deepEqual(column(1).sort(), Object.keys(await import(name)));
    t.deepEqual([...column(1), ...column(2)].sort(), exported.map((symbol) => symbol.name).sort());
    for (const [place, values] of rows) {
      const [{ href }] = find(place.tokens, 'link');
      const described = namesIn(follow(reference, href).section ?? []);
      for (const value of namesIn(values.tokens)) t.true(described.has(value), `${href} does not mention ${value}`);
    }
  });

  test(`every option, method and field of ${name} is in the manual`, (t) => {
    const missing = exported.flatMap((symbol) =>
      membersOf(symbol)
        .filter((member) => !documented.has(member.name))
        .map((member) => `${symbol.name}.${member.name}`),
    );
    t.deepEqual(missing, []);
  });
}

test('every error code is in a table that the reference links to', (t) => {
  const links = find(reference.section('error-codes'), 'link');
  const listed = namesIn(links.flatMap(({ href }) => follow(reference, href).section));
  const missing = read('runtime/errors.ts')
    .match(/\bERR_\w+/g)
    .filter((code) => !listed.has(code));
  t.deepEqual(missing, []);
});

test('the error codes and diagnostics channels that the manual names exist', (t) => {
  const exists = (name) => source.includes(`'${name}'`);
  t.deepEqual(unknown(/\bERR_\w+|\bpilfer(:[a-z-]+)+/g, exists), []);
});

test('the scripts that the manual names exist', (t) => {
  const exists = (name) => name in manifest.scripts;
  t.deepEqual(unknown(/(?<=npm run )\w[\w:-]*/g, exists), []);
});

test('every relative link leads to a file, and to a heading if it has an anchor', (t) => {
  for (const page of pages) {
    for (const { href } of [...find(page.tokens, 'link'), ...find(page.tokens, 'image')]) {
      if (URL.canParse(href)) continue;
      const { path, anchor, section } = follow(page, href);
      t.true(anchor === undefined ? existsSync(inCheckout(path)) : section !== undefined, `${page.path}: ${href}`);
    }
  }
});
