import { readFileSync } from 'node:fs';
import test from 'ava';
import { DOMParser, parseHTML } from 'linkedom';
import { percentileFigures } from '../../dist/bench/percentiles.js';
import { fileFor, report, resultOf, runOf, TIME } from './helpers.js';

async function draw(t, runs, ...flags) {
  const [html, svg] = [fileFor(t, 'report.html'), fileFor(t, 'chart.svg')];
  const files = runs.map((run) => fileFor(t, 'run.json', run));
  t.like(await report(...files, '--html', html, '--svg', svg, ...flags), { status: 0, stderr: '' });
  const [page, chart] = [html, svg].map((file) => readFileSync(file, 'utf8'));
  return {
    markup: page + chart,
    page: parseHTML(page).document,
    chart: new DOMParser().parseFromString(chart, 'image/svg+xml'),
  };
}

const textsOf = (node, selector) => [...node.querySelectorAll(selector)].map(({ textContent }) => textContent);
const barsOf = (chart) => textsOf(chart, '[aria-label="y-axis tick label"] text');
const factorsOf = (chart) => textsOf(chart, 'text').filter((text) => /× (better|worse)$/.test(text));

/** A run with something for every chart, in which all that can be named is called `name`. */
function everything(name) {
  const values = { pilfer: [1, 2], 'pilfer-one-worker': [3], [`pilfer@${name}`]: [4], [name]: [5], go: [6] };
  const sizes = [1, 10].map((size) => [`${size}`, { unit: name, better: 'higher', taskMicroseconds: size }]);
  const timed = { [name]: { unit: name, better: 'lower', targets: [{ versus: [name], atLeast: 9 }] } };
  const results = [
    { ...resultOf(name, values, { ...timed, steals: { unit: name } }), absent: { [name]: name } },
    resultOf('sizes', values, Object.fromEntries(sizes)),
    resultOf('latency', values, percentileFigures(name)),
  ];
  return { ...runOf(...results), cpu: name };
}

test('every section is drawn, and the page needs no other file', async (t) => {
  const { page } = await draw(t, [everything('peer')]);
  const sections = [...page.querySelectorAll('section')];
  t.is(sections.filter((section) => section.querySelector('svg')).length, 6);
  t.is(sections.filter((section) => section.querySelector('table')).length, 2);
  t.is(page.querySelector('script, link, [src], [href]'), null);
});

test('names stay text', async (t) => {
  const name = `"'></title></svg><img src=x>&amp;`;
  const { markup, page, chart } = await draw(t, [everything(name)]);
  t.false(markup.includes('<img'));
  t.true(textsOf(page, 'summary').includes(`${name}: ${name}`));
  t.true(barsOf(chart).includes(`${name} (${name}) vs go`));
});

test('a bar is against the best peer, and a loss is worded like a win', async (t) => {
  const values = { pilfer: [4], ideal: [1], 'pilfer-other': [1], slow: [400], fast: [16], tokio: [1] };
  const { chart } = await draw(t, [runOf(resultOf('w', values))]);
  t.deepEqual(barsOf(chart), ['w vs fast', 'w vs tokio']);
  t.deepEqual(factorsOf(chart), ['4× better', '4× worse']);
});

test('several files make one report, in which a later measurement replaces an earlier', async (t) => {
  const first = runOf(resultOf('a', { pilfer: [1], go: [9] }), resultOf('b', { pilfer: [1], go: [2] }));
  const again = runOf(resultOf('a', { pilfer: [1], go: [3] }));
  const policies = runOf(resultOf('a', { pilfer: [100], 'pilfer@go': [200] }));
  const { page, chart } = await draw(t, [first, again, policies]);
  t.deepEqual(factorsOf(chart), ['3× better', '2× better']);
  t.deepEqual(textsOf(page, 'h3'), ['a']);
});

test('results from different Nodes stand side by side, and --workloads selects', async (t) => {
  const run = runOf(resultOf('a', { pilfer: [1], go: [2] }), resultOf('b', { pilfer: [1], go: [2] }));
  const { chart } = await draw(t, [run, { ...run, node: 'v24.0.0' }], '-w', 'b');
  t.deepEqual(barsOf(chart), ['b, Node v20.0.0 vs go', 'b, Node v24.0.0 vs go']);
});

test('scaling is measured from the same run with one worker', async (t) => {
  const withWorkers = (workers, ms) => resultOf('w', { pilfer: [ms], go: [ms] }, TIME, workers);
  const { page } = await draw(t, [runOf(withWorkers(1, 70), withWorkers(2, 40), withWorkers(4, 20))]);
  const scaling = [...page.querySelectorAll('section')].find(({ firstChild }) => firstChild.textContent === 'Scaling');
  t.true(textsOf(scaling, 'text').includes('3.5×'));
  t.deepEqual(textsOf(scaling, '.legend span'), ['pilfer', 'go']);
});

test('a report with nothing to draw is refused', async (t) => {
  const alone = fileFor(t, 'run.json', runOf(resultOf('w', { pilfer: [1] })));
  t.regex((await report(alone)).stderr, /^Give a results file, and --html or --svg/);
  t.regex((await report(alone, '--svg', fileFor(t, 'chart.svg'))).stderr, /no workload was measured beside a peer/);
  t.regex((await report(fileFor(t, 'run.json', runOf()), '--html', fileFor(t, 'r.html'))).stderr, /no results/);
});
