import * as Plot from '@observablehq/plot';
import { policyOf } from '../contenders.js';
import type { FigureResult } from '../results.js';
import { DEFAULT_POLICY } from '../settings.js';
import { describeFigure, digits } from '../text.js';
import { captioned, type Element, element, MUTED, plot, WIN, widthOf } from './dom.js';
import { contendersOf, type Entry, headlineOf, lastOfEach } from './entries.js';

const ROW_PIXELS = 20;

function byPolicy(name: string, figure: FigureResult): Element {
  const bars = Object.entries(figure.contenders).flatMap(([contender, standing]) => {
    const policy = policyOf(contender);
    return policy === undefined ? [] : { policy, ...standing };
  });
  const policies = bars.map(({ policy }) => policy);
  const chart = plot({
    width: widthOf(policies) + 240,
    height: ROW_PIXELS * bars.length + 8,
    marginTop: 4,
    marginBottom: 4,
    marginLeft: widthOf(policies),
    marginRight: 76,
    x: { axis: null, domain: [0, Math.max(...bars.map(({ max }) => max)) || 1] },
    y: { domain: policies, label: null, tickSize: 0, padding: 0.25 },
    marks: [
      Plot.barX(bars, { y: 'policy', x: 'median', fill: ({ policy }) => (policy === DEFAULT_POLICY ? WIN : MUTED) }),
      Plot.ruleY(bars, { y: 'policy', x1: 'min', x2: 'max' }),
      Plot.text(bars, { y: 'policy', x: 'max', text: ({ median }) => digits(median), textAnchor: 'start', dx: 5 }),
    ],
  });
  return captioned(describeFigure(name, figure), chart);
}

/** A row for each workload that ran under several policies: its headline figure, then its counts. */
export function policyCharts(entries: Entry[]): Element[] {
  const compared = entries.filter((entry) => contendersOf(entry).filter(policyOf).length > 1);
  return lastOfEach(compared, ({ label }) => label).flatMap((entry) => {
    const headline = headlineOf(entry);
    if (!headline) return [];
    const counts = Object.entries(entry.figures).filter(([, { better }]) => !better);
    const charts = [headline, ...counts].map(([name, figure]) => byPolicy(name, figure));
    return element('div', { class: 'row' }, element('h3', {}, entry.label), ...charts);
  });
}
