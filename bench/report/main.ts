import { writeFileSync } from 'node:fs';
import { choose, listOf, orRefuse, parseCommand, refuse } from '../choose.js';
import { readRun } from '../run-file.js';
import { entriesOf } from './entries.js';
import { renderPage } from './page.js';
import { standaloneRatios } from './ratios.js';

const USAGE = `Usage: npm run bench:report -- results.json... [options]

      --html file      write the report, as one page that needs no other file
      --svg file       write the chart of Pilfer's lead over its peers
  -w, --workloads a,b  draw only these, in this order`;

const { values: flags, positionals: files } = parseCommand(USAGE, {
  allowPositionals: true,
  options: { html: { type: 'string' }, svg: { type: 'string' }, workloads: { type: 'string', short: 'w' } },
});
if (files.length === 0 || !(flags.html || flags.svg)) refuse(`Give a results file, and --html or --svg.\n\n${USAGE}`);

const runs = files.map((file) => orRefuse(() => readRun(file)));
const measured = Object.fromEntries(runs.flatMap(({ results }) => results.map(({ workload }) => [workload, workload])));
if (Object.keys(measured).length === 0) refuse(`There are no results in ${files.join(', ')}`);
const workloads = flags.workloads ? listOf(flags.workloads) : Object.keys(measured);
const entries = entriesOf(
  runs,
  workloads.map((name) => choose('workload', measured, name)),
);

function write(file: string | undefined, render: () => string): void {
  if (!file) return;
  orRefuse(() => writeFileSync(file, `${render()}\n`));
  console.log(`Wrote ${file}`);
}

write(flags.html, () => renderPage(runs, entries));
write(flags.svg, () => standaloneRatios(entries));
