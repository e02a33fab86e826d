import type { Run } from '../run-file.js';
import { describeFigure, describeRun, describeVerdict, tabulate } from '../text.js';
import { efficiencyCharts, latencyCharts, scalingCharts } from './curves.js';
import { type Element, element, LOSS, MUTED } from './dom.js';
import { type Entry, lastOfEach } from './entries.js';
import { policyCharts } from './policies.js';
import { bestInJavaScript, eachNative, ratioChart } from './ratios.js';

const TITLE = 'Pilfer benchmarks';

const STYLE = `
  body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 1040px; margin: 2rem auto; padding: 0 1rem }
  h2 { margin: 2.5rem 0 0.25rem }
  h3 { margin: 0.75rem 0 0; font-size: 1rem; width: 100% }
  figure { margin: 0; max-width: min-content }
  figure svg { max-width: none !important }
  figcaption, .legend { font-size: 13px; margin: 0.25rem 0 }
  .row { display: flex; flex-wrap: wrap; gap: 0.25rem 1.25rem; width: 100%; overflow-x: auto }
  .note { color: ${MUTED}; margin: 0.25rem 0 0.75rem }
  .legend span { display: inline-block; margin-right: 0.75rem }
  .legend i { display: inline-block; width: 10px; height: 10px; margin-right: 4px }
  .missed { color: ${LOSS}; font-weight: 600 }
  details { width: 100% }
  table { border-collapse: collapse; margin: 0.5rem 0; font-size: 13px; font-variant-numeric: tabular-nums }
  caption { text-align: left; font-weight: 600 }
  th, td { padding: 2px 16px 2px 0; border-bottom: 1px solid #e4e4e4; text-align: left }
  details :is(th, td) { min-width: 9rem }
  details :is(th, td):not(:first-child) { text-align: right }
`;

const row = (tag: string, cells: string[], attributes = {}) =>
  element('tr', attributes, ...cells.map((cell) => element(tag, {}, cell)));

function section(title: string, note: string, content: Element[], how: string): Element {
  const body = content.length > 0 ? content : [`Not in these results. Measure it with: npm run bench -- ${how}`];
  return element(
    'section',
    {},
    element('h2', {}, title),
    element('p', { class: 'note' }, note),
    element('div', { class: 'row' }, ...body),
  );
}

function targetTable(entries: Entry[]): Element[] {
  const all = entries.flatMap(({ label, figures }) =>
    Object.entries(figures).flatMap(([name, { verdicts }]) => verdicts.map((verdict) => ({ label, name, verdict }))),
  );
  const judged = lastOfEach(
    all.filter(({ verdict }) => verdict.status !== 'not measured'),
    ({ label, name, verdict }) => [label, name, verdict.target],
  );
  if (judged.length === 0) return [];
  const rowsThat = (status: string) =>
    judged
      .filter(({ verdict }) => verdict.status === status)
      .map(({ label, name, verdict }) => row('td', [label, name, describeVerdict(verdict)], { class: status }));
  const [missed, met] = [rowsThat('missed'), rowsThat('met')];
  return [
    element('table', {}, element('caption', {}, `${missed.length} missed, ${met.length} met`), ...missed, ...met),
  ];
}

function details({ label, description, figures }: Entry): Element {
  const tables = Object.entries(figures).map(([name, figure]) => {
    const [heading, ...rows] = tabulate(figure);
    const caption = element('caption', {}, describeFigure(name, figure));
    return element('table', {}, caption, row('th', heading), ...rows.map((cells) => row('td', cells)));
  });
  return element('details', {}, element('summary', {}, `${label}: ${description}`), ...tables);
}

export function renderPage(runs: Run[], entries: Entry[]): string {
  const absences = entries.flatMap(({ label, absent }) =>
    Object.entries(absent).map(([contender, reason]) => `${label} lacks ${contender}: ${reason}`),
  );
  const head = element(
    'head',
    {},
    element('meta', { charset: 'utf-8' }),
    element('meta', { name: 'viewport', content: 'width=device-width' }),
    element('title', {}, TITLE),
    element('style', {}, STYLE),
  );
  const body = element(
    'body',
    {},
    element('h1', {}, TITLE),
    element('ul', {}, ...[...runs.map(describeRun), ...absences].map((line) => element('li', {}, line))),
    section(
      'Against the best JavaScript peer',
      'Bars are ratios of medians, on a logarithmic scale. Each thin line runs from the worst pairing of samples to the best.',
      ratioChart(entries, bestInJavaScript),
      '-w noop',
    ),
    section(
      'Against Tokio and Go',
      'The same programs, with as many threads.',
      ratioChart(entries, eachNative),
      '-w fib',
    ),
    section(
      'The smallest task worth spawning',
      'At 100% every worker computes all the time. With two workers, a plain loop wins below 50%.',
      efficiencyCharts(entries),
      '-w task-size',
    ),
    section(
      'Latency percentiles',
      'The scale is logarithmic, and lower is better.',
      latencyCharts(entries),
      '-w mixed',
    ),
    section(
      'Scaling',
      "Each contender against itself with one worker. The dashed line is perfect scaling, and the number is Pilfer's.",
      scalingCharts(entries),
      '-w fib --workers 1,2',
    ),
    section(
      'Policies',
      'Live tasks are those queued or suspended. Their peak is the highest of readings 20 ms apart.',
      policyCharts(entries),
      '-w fib --policies go,tokio,rayon,global',
    ),
    section('Targets', "The project's own goals, with the misses first.", targetTable(entries), '-w noop'),
    section('Every figure', 'The spread runs from the lowest sample to the highest.', entries.map(details), '--quick'),
  );
  return `<!doctype html>\n${element('html', { lang: 'en' }, head, body).outerHTML}`;
}
