/** Runs each case under `cases/` by every route that a value can take. Workers load them, so they cannot use AVA. */

import { readdirSync } from 'node:fs';
import test from 'ava';
import { configure, Runtime, spawn } from 'pilfer';
import { nested, runCase } from './routes.js';

configure({ workers: 2 });
const alone = new Runtime({ workers: 1 });

const routes = {
  'from outside': (url, name) => runCase(url, name, spawn),
  'run locally': (url, name) => alone.spawn(nested, url, name, false),
  stolen: (url, name) => spawn(nested, url, name, true),
};

const folder = new URL('cases/', import.meta.url);
const modules = await Promise.all(
  readdirSync(folder).map(async (file) => {
    const { href } = new URL(file, folder);
    return [href, (await import(href)).default];
  }),
);

for (const [url, cases] of modules) {
  for (const name of Object.keys(cases)) {
    for (const [route, run] of Object.entries(routes)) {
      test.serial(`${name} (${route})`, (t) => t.notThrowsAsync(run(url, name)));
    }
  }
}

test.after.always(() => alone.close());
